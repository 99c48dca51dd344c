use tickwork::prelude::*;

#[system(group = FixedStep, every = 4, offset = 4)]
//~ must be less than that
fn think() {}

fn main() {}
