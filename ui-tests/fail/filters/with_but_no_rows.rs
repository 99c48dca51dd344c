use tickwork::prelude::*;

#[derive(Component)]
struct Player;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system(with = Player)]
//~ `with` applies to a system's rows
fn fall(_: &Gravity) {}

fn main() {}
