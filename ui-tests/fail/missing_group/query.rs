use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn burn(_: &mut Query<(Entity, &mut Health)>) {}
//~ `group = FixedStep`
//~ `group = Update`

fn main() {}
