use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system(without = Health)]
//~ no entity can match `heal`
fn heal(_: &mut Health) {}

fn main() {}
