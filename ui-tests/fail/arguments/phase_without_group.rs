use tickwork::prelude::*;

#[system(FixedStep)]
//~ `group = FixedStep`
fn fall() {}

fn main() {}
