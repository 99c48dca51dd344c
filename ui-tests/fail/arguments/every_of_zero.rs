use tickwork::prelude::*;

#[system(group = FixedStep, every = 0)]
//~ a whole number from 1 up
fn think() {}

fn main() {}
