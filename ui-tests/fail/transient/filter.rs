use tickwork::prelude::*;

#[derive(Component)]
#[component(transient)]
struct Selected;

#[system(group = FixedStep, with = Selected)]
//~ is `transient`
fn march(_: &mut LocalTransform) {}

fn main() {}
