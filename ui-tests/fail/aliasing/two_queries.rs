use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[derive(Component)]
struct Player;

#[system]
fn share(_: &mut Query<&mut Health, With<Player>>, _: &Query<&Health>) {}
//~ could be the same `Health`

fn main() {}
