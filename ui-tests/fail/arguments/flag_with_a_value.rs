use tickwork::prelude::*;

#[system(parallel = true)]
//~ write just `parallel`
fn fall(_: Entity) {}

fn main() {}
