use tickwork::prelude::*;

#[derive(Component)]
struct Alive;

#[derive(Component)]
struct Team<T>(T);

#[system(with = (Alive, Team<u8>))]
//~ write `[Alive, Team<u8>]`
fn march(_: Entity) {}

fn main() {}
