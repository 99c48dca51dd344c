use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system]
fn fall(_: &Query<(&Health, &Gravity)>) {}
//~ take it as a parameter of its own

fn main() {}
