use tickwork::prelude::*;

#[system(group = FixedStep, every = 4, offset = -1)]
//~ a whole number below `every`
fn think() {}

fn main() {}
