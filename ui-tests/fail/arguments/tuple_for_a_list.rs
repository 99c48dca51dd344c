use tickwork::prelude::*;

#[system(after = (CopyPrev, Interpolate))]
//~ or a `[list]` of them
fn fall() {}

fn main() {}
