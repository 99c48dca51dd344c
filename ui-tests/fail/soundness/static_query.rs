use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn keep(_: &mut Query<'static, &Health>) {}
//~ remove `'static`

fn main() {}
