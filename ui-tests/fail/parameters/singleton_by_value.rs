use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system]
fn fall(_: Gravity) {}
//~ take it by reference

fn main() {}
