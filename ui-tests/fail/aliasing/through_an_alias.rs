use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

type Life = Health;

#[system]
fn heal(_: &mut Health, _: &Life) {}
//~ takes `&mut Health` and `&Life`

fn main() {}
