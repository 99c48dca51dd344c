use tickwork::prelude::*;

#[group(parent = Physics)]
struct Combat;

#[group(parent = Combat)]
struct Melee;

#[system(group = Melee)]
fn aim(_: &RenderTransform) {}
//~ `aim` runs in `Physics`

fn main() {}
