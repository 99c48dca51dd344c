use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn heal(_: &mut Health, _: &mut Health) {}
//~ could be the same `Health`

fn main() {}
