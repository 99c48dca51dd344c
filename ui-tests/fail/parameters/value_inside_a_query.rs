use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn count(_: &Query<Health>) {}
//~ write `&Health` to read it

fn main() {}
