use tickwork::prelude::*;

#[derive(Component, Clone, Lerp)]
struct Glow {
    strength: f32,
    lit: bool,
    //~ `bool` cannot be interpolated
}

fn main() {}
