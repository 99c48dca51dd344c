use tickwork::prelude::*;

#[system(after = CopyPrev, after = Interpolate)]
//~ write one list: `after = [a, b]`
fn fall() {}

fn main() {}
