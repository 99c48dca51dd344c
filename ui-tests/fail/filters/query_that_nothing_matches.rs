use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn count(_: &Query<&Health, Without<Health>>) {}
//~ no entity can match this query

fn main() {}
