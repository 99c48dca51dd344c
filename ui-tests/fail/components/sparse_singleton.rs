use tickwork::prelude::*;

#[singleton(sparse)]
//~ `sparse`
#[derive(Default)]
struct Score(u32);

fn main() {}
