use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn heal<'a>(_: &'a mut Health) {}
//~ leave them out

fn main() {}
