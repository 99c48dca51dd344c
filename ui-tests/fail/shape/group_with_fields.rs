use tickwork::prelude::*;

#[group(parent = Update)]
struct Combat(u32);
//~ a group is only a name

#[system(group = Combat)]
fn strike() {}

fn main() {}
