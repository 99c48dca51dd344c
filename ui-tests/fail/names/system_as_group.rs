use tickwork::prelude::*;

#[system]
fn combat() {}

#[system(group = combat)]
//~ `combat` is a system, not a group
fn strike() {}

fn main() {}
