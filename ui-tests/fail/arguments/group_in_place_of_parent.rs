use tickwork::prelude::*;

#[group(group = FixedStep)]
//~ did you mean `parent`?
struct Combat;

#[system(group = Combat, every = 2)]
fn strike() {}

fn main() {}
