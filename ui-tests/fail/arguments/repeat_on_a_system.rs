use tickwork::prelude::*;

#[system(group = Physics, repeat = 4)]
//~ only a group can `repeat`
fn relax() {}

fn main() {}
