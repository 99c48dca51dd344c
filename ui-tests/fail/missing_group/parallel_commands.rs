use tickwork::prelude::*;

#[system(parallel)]
fn bury(_: Entity, _: &mut ParallelCommands) {}
//~ `group = FixedStep`
//~ `group = Update`

fn main() {}
