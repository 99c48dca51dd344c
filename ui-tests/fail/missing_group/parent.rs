use tickwork::prelude::*;

#[group]
struct Combat;
//~ `parent = FixedStep`
//~ `parent = Update`

#[system(group = Combat)]
fn shoot(_: &mut Commands) {}

fn main() {}
