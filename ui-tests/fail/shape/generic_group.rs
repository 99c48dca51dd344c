use tickwork::prelude::*;

#[group]
struct Wave<const N: usize>;
//~ a group cannot be generic

fn main() {}
