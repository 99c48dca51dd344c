use tickwork::prelude::*;

#[derive(Clone, Copy)]
enum Key {
    Jump,
}

#[system]
fn steer(input: &Input<Key>) {
    //~ `Key` is not an action
    println!("{}", input.held(Key::Jump));
}

fn main() {}
