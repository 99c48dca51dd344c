use tickwork::prelude::*;

#[system(with = Playr)]
//~ `Playr`
fn steer(_: Entity) {}

fn main() {}
