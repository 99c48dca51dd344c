use tickwork::prelude::*;

#[derive(Component)]
struct Player;

#[system(without = Player)]
//~ `without` applies to a system's rows
fn reset(_: &mut World) {}

fn main() {}
