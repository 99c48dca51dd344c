use tickwork::prelude::*;

#[system(before)]
//~ `before` needs a value
fn fall() {}

fn main() {}
