use tickwork::prelude::*;

#[derive(Component)]
#[component(requires = [LocalTransform, u32])]
//~ cannot be a required component
struct Unit;

fn main() {}
