use tickwork::SystemParam;
use tickwork::prelude::*;

#[derive(SystemParam)]
struct Clock<'a>(&'a EcsTime);

#[system]
fn fall(clock: &Clock) {
    //~ take `Clock` by value
    _ = clock.0;
}

fn main() {}
