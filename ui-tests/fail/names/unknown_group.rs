use tickwork::prelude::*;

#[system(group = FixedStap, every = 2)]
//~ `FixedStap`
fn fall(_: &mut LocalTransform) {}

#[system(group = FixedStep, after = fall)]
fn integrate() {}

fn main() {}
