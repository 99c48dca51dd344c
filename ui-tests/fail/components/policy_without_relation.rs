use tickwork::prelude::*;

#[derive(Component)]
#[component(on_target_despawn = despawn)]
//~ applies to a relation
struct OwnedBy(Entity);

fn main() {}
