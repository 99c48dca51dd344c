use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn keep(_: &'static mut Health) {}
//~ remove `'static`

fn main() {}
