use tickwork::prelude::*;

#[derive(Component)]
#[component(relation)]
struct Between(Entity, Entity);
//~ exactly one field of type `Entity`

fn main() {}
