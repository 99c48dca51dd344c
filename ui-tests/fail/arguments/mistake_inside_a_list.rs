use tickwork::prelude::*;

#[system(after = [CopyPrev, "Interpolate", Physics])]
//~ not a string
fn fall() {}

fn main() {}
