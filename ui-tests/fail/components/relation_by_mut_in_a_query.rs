use tickwork::prelude::*;

#[derive(Component)]
#[component(relation)]
struct OwnedBy(Entity);

#[system(group = FixedStep)]
fn steal(_: &mut Query<(Entity, Option<&mut OwnedBy>)>) {}
//~ is a relation

fn main() {}
