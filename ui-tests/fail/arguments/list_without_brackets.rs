use tickwork::prelude::*;

#[system(after = CopyPrev, Interpolate)]
//~ several names go in brackets
fn fall() {}

fn main() {}
