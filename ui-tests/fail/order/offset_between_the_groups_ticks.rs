use tickwork::prelude::*;

#[group(parent = FixedStep, every = 2)]
struct Slow;

#[system(group = Slow, every = 4, offset = 1)]
//~ would never run
//~ a multiple of 2
fn think() {}

fn main() {}
