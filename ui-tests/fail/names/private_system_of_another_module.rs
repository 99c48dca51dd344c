use tickwork::prelude::*;

mod physics {
    #[tickwork::system]
    fn integrate() {}
}

#[system(before = physics::integrate)]
//~ `integrate`
fn fall() {}

fn main() {}
