use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

fn is_heavy(_: &mut Gravity) -> bool {
    true
}

#[system(run_if = is_heavy)]
//~ each by `&`
fn steer() {}

fn main() {}
