use tickwork::prelude::*;

#[derive(Component)]
#[component(from = u8)]
//~ write `version = 2`
struct Fuel(u32);

fn main() {}
