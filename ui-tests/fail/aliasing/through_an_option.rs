use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn heal(_: &Health, _: Option<&mut Health>) {}
//~ could be the same `Health`

fn main() {}
