use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system(parallel)]
fn fall(_: Entity, _: &mut Gravity) {}
//~ threads cannot share `&mut Gravity`

fn main() {}
