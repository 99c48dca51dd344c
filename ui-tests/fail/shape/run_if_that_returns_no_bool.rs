use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

fn weight(gravity: &Gravity) -> f32 {
    gravity.0
}

#[system(run_if = weight)]
//~ `bool`
fn steer() {}

fn main() {}
