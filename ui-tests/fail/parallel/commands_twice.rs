use tickwork::prelude::*;

#[system(parallel)]
fn split(_: Entity, _: &mut ParallelCommands, _: &mut ParallelCommands) {}
//~ take it once

fn main() {}
