use tickwork::prelude::*;

#[system(group = FixedStep, changed = RenderTransform)]
//~ depends on the frame rate
fn aim(_: Entity) {}

fn main() {}
