use tickwork::prelude::*;

mod physics {
    pub fn step() {}
}

#[system]
fn physics() {
    //~ `physics`
    physics::step();
}

fn main() {}
