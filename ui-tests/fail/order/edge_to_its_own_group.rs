use tickwork::prelude::*;

#[group(parent = Update)]
struct Combat;

#[system(group = Combat, before = Combat)]
//~ which it is in
//~ write `first` instead
fn strike() {}

fn main() {}
