use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn count(_: &Query<Health>) {}
//~ a query fetches `&C`

fn main() {}
