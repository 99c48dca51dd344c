use tickwork::prelude::*;

#[derive(Component)]
#[component(version = 2, from = u8)]
//~ Fuel
struct Fuel(u32);

fn main() {}
