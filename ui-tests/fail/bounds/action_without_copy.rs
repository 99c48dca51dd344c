use tickwork::prelude::*;

#[derive(Action)]
enum Key {
    //~ Copy
    Jump,
}

#[system]
fn steer(_: &Input<Key>) {}

fn main() {}
