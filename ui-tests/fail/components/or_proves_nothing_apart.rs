use tickwork::prelude::*;

#[derive(Component)]
struct Enemy;

#[system(group = FixedStep, without = Enemy)]
fn follow(_: &mut LocalTransform, _: &Query<&LocalTransform, tickwork::Or<(With<Enemy>, With<NoInterpolation>)>>) {}
//~ could be the same `LocalTransform`

fn main() {}
