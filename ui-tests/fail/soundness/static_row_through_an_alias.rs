use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

type Forever = &'static mut Health;

#[system]
fn keep(_: Forever) {}
//~

fn main() {}
