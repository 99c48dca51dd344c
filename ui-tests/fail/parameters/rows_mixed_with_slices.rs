use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[derive(Component)]
struct Player;

#[system]
fn heal(_: &mut [Health], _: &Player) {}
//~ make all of them slices, or none

fn main() {}
