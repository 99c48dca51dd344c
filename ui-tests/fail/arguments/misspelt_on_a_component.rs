use tickwork::prelude::*;

#[derive(Component)]
#[component(transiant)]
//~ did you mean `transient`?
struct Sprite(u32);

#[system]
fn draw(_: &Sprite) {}

fn main() {}
