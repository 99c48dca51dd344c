use tickwork::prelude::*;

const NEVER: u32 = 0;

#[system(group = FixedStep, every = NEVER)]
//~ from 1 up
fn think() {}

fn main() {}
