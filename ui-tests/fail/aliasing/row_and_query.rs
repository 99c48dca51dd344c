use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn share(_: &mut Health, _: &Query<&Health>) {}
//~ could be the same `Health`
//~ `Without<C>`
//~ `get_pair_mut`
//~ read a copy

fn main() {}
