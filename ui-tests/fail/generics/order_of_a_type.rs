use tickwork::instantiate;
use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Pool<T>(Vec<T>);

instantiate!(Pool<u32>, last);
//~ `last` is for a system, and `Pool` is a type

fn main() {}
