use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system]
fn reset(_: &mut World, _: &Gravity) {}
//~ can take nothing else

fn main() {}
