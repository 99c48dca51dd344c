use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[derive(Component)]
struct Player;

#[system(parallel)]
fn heal(_: &Player, _: &mut Query<&mut Health>) {}
//~ take it by `&`

fn main() {}
