use tickwork::prelude::*;

#[system(before = fall)]
//~ `fall` cannot run before itself
fn fall() {}

fn main() {}
