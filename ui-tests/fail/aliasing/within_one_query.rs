use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn share(_: &mut Query<(&mut Health, (Entity, Option<&Health>))>) {}
//~ asks for `Health` as `&mut` and again

fn main() {}
