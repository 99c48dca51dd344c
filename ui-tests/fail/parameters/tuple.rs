use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn show(_: (Entity, &Health)) {}
//~ a parameter of its own

fn main() {}
