use tickwork::prelude::*;

#[group(parent = Update, before = Healing)]
//~ Combat → Healing → Combat
struct Combat;

#[group(parent = Update)]
struct Healing;

#[system(group = Combat)]
fn strike() {}

#[system(group = Healing, before = strike)]
fn mend() {}

fn main() {}
