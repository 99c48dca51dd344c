use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[derive(Component)]
struct Player;

#[system]
fn count(_: &Query<&Health, Player>) {}
//~ filters by `With<C>`

fn main() {}
