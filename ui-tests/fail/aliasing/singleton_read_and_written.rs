use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system]
fn flip(_: &Gravity, _: &mut Gravity) {}
//~ could be the same `Gravity`

fn main() {}
