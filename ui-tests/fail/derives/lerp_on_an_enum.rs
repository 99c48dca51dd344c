use tickwork::prelude::*;

#[derive(Component, Clone, Lerp)]
enum Facing {
    //~ write `impl Lerp`
    Left,
}

#[system]
fn draw(_: &Render<Facing>) {}

fn main() {}
