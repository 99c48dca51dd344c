use tickwork::prelude::*;

#[derive(Component)]
struct Player;

#[system(with = Player, without = Player)]
//~ no entity can match `steer`
fn steer(_: Entity) {}

fn main() {}
