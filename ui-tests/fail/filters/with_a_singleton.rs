use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system(with = Gravity)]
//~ `with` takes components
fn fall(_: Entity) {}

fn main() {}
