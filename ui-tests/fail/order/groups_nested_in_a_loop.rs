use tickwork::prelude::*;

#[group(parent = Melee)]
//~ Combat → Melee → Combat
struct Combat;

#[group(parent = Combat)]
struct Melee;

#[system(group = Melee, every = 2, before = Interpolate)]
fn strike(_: &mut LocalTransform) {}

fn main() {}
