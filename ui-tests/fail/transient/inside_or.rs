use tickwork::prelude::*;

#[derive(Component)]
#[component(transient)]
struct Selected;

#[system(group = FixedStep)]
fn march(_: &Query<Entity, tickwork::Or<(With<LocalTransform>, With<Selected>)>>) {}
//~ is `transient`

fn main() {}
