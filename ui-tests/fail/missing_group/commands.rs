use tickwork::prelude::*;

#[system]
fn summon(_: &mut Commands) {}
//~ `group = FixedStep`
//~ `group = Update`

fn main() {}
