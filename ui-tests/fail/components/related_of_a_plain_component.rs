use tickwork::prelude::*;

#[derive(Component)]
struct OwnedBy(Entity);

#[system(group = FixedStep)]
fn count(_: &tickwork::Related<OwnedBy>) {}
//~ put `#[component(relation)]`

fn main() {}
