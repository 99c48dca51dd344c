use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system(parallel)]
//~ `parallel` applies to a system's rows
fn fall(_: &Gravity) {}

fn main() {}
