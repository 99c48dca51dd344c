use tickwork::prelude::*;

#[derive(Component)]
struct Speed(f32);

#[derive(Component)]
#[component(requires = Speed)]
//~ cannot be a required component
struct Unit;

fn main() {}
