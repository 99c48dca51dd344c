use tickwork::prelude::*;

#[system(group = FixedStep first)]
//~ expected a `,`
fn fall() {}

fn main() {}
