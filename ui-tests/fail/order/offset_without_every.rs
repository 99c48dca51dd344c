use tickwork::prelude::*;

#[system(group = FixedStep, offset = 1)]
//~ has an `offset` but no `every`
fn think() {}

fn main() {}
