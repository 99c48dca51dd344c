use tickwork::prelude::*;

#[derive(Component)]
#[component(relation)]
struct Targets(Option<Entity>);
//~ target is an `Entity`

fn main() {}
