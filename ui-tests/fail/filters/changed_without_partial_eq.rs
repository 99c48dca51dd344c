use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system(changed = Health)]
//~ #[derive(Clone, PartialEq)]
fn show(_: &Health) {}

fn main() {}
