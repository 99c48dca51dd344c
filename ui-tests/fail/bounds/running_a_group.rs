use tickwork::prelude::*;

#[group(parent = Update)]
struct Combat;

pub fn test(world: &mut World) {
    world.run::<Combat>();
    //~ `Combat` is not a system
}

fn main() {}
