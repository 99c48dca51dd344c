use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn show(_: &Option<Health>) {}
//~ the reference goes inside

fn main() {}
