use tickwork::prelude::*;

#[group]
//~ `#[group]` goes on a unit struct
fn combat() {}

#[system(group = combat)]
fn strike() {}

fn main() {}
