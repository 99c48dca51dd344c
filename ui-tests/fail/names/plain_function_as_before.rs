use tickwork::prelude::*;

fn integrate() {}

#[system(before = integrate)]
//~ `integrate`
fn fall() {}

fn main() {}
