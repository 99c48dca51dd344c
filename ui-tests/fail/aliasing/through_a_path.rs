use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn heal(_: &mut Health, _: &crate::Health) {}
//~ takes `&mut Health` and `&crate::Health`

fn main() {}
