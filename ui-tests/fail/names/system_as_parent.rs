use tickwork::prelude::*;

#[system]
fn combat() {}

#[group(parent = combat)]
//~ `combat` is a system, not a group
struct Melee;

#[system(group = Melee)]
fn strike() {}

fn main() {}
