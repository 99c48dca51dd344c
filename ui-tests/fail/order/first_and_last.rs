use tickwork::prelude::*;

#[system(first, last)]
//~ `first` and `last` cannot both be given
fn fall() {}

fn main() {}
