use tickwork::prelude::*;

#[system(parallel)]
fn reap(_: Entity, _: &mut Commands) {}
//~ take `&mut ParallelCommands`

fn main() {}
