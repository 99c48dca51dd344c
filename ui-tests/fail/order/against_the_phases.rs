use tickwork::prelude::*;

#[system(group = FixedStep, after = Interpolate)]
//~ `FixedStep` always runs before `Presentation`
fn integrate() {}

fn main() {}
