use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Pool<T>(Vec<T>);
//~ a singleton cannot be generic

#[system]
fn refill(_: &mut Pool<u32>) {}

fn main() {}
