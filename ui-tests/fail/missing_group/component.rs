use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn burn(_: &EcsTime, _: &mut Health) {}
//~ `burn` can change the simulation through `&mut Health`
//~ `group = FixedStep`
//~ `group = Update`

fn main() {}
