use tickwork::prelude::*;

#[derive(Action, Clone, Copy)]
enum Key {
    Jump,
    Walk(f32),
    //~ an action has no fields
}

#[system]
fn steer(_: &Input<Key>) {}

fn main() {}
