use tickwork::prelude::*;

#[derive(Component)]
struct Player;

#[system]
fn steer(_: Entity, _: With<Player>) {}
//~ a filter goes in the attribute

fn main() {}
