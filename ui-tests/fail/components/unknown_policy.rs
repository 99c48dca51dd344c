use tickwork::prelude::*;

#[derive(Component)]
#[component(relation, on_target_despawn = cascade)]
//~ takes `remove`
struct OwnedBy(Entity);

fn main() {}
