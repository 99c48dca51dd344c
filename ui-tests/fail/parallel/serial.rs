use tickwork::prelude::*;

#[system(group = FixedStep, parallel, serial)]
//~ cannot both be given
fn count(_: Entity) {}

fn main() {}
