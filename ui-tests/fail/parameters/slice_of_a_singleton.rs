use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system]
fn fall(_: &[Gravity]) {}
//~ only components come in slices

fn main() {}
