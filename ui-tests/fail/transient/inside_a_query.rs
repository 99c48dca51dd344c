use tickwork::prelude::*;

#[derive(Component)]
#[component(transient)]
struct Selected;

#[group(parent = Physics)]
struct Moves;

#[system(group = Moves)]
fn march(_: &Query<(Entity, Option<&Selected>)>) {}
//~ is `transient`

fn main() {}
