use tickwork::prelude::*;

#[group(parent = Update)]
struct Wave<const N: usize>;
//~ a group cannot be generic

fn main() {}
