use tickwork::prelude::*;

#[derive(Component)]
struct Burning;

#[system(group = FixedStep, filter = tickwork::Or<(Burning, NoInterpolation)>)]
//~ write it as in
fn suffer(_: Entity) {}

fn main() {}
