use tickwork::prelude::*;

#[group(before = Healing)]
struct Combat;

#[group]
struct Healing;

#[system(group = Combat)]
fn strike() {}

#[system(group = Healing, before = strike)]
//~ Combat → Healing → Combat
fn mend() {}

fn main() {}
