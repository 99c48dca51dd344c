use tickwork::prelude::*;

#[derive(Component)]
struct Player;

#[system(added = Player)]
//~ `added` applies to a system's rows
fn greet() {}

fn main() {}
