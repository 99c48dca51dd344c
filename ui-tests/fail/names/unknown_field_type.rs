use tickwork::prelude::*;

#[derive(Component)]
struct Target(Entty);
//~ `Entty`

fn main() {}
