use tickwork::prelude::*;

#[derive(Component)]
#[component(on_add = enlist)]
//~ mismatched types
struct Unit;

fn enlist(_: &mut World) {}

fn main() {}
