use tickwork::prelude::*;

#[system(every = 2)]
//~ `every` works only in a tick phase
fn think() {}

fn main() {}
