use tickwork::prelude::*;

#[derive(Component)]
struct Player;

#[system(without = Player, added = Player)]
//~ no entity can match `greet`
fn greet(_: Entity) {}

fn main() {}
