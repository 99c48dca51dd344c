use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn draw(_: &Render<Health>) {}
//~ `Lerp`

fn main() {}
