use tickwork::prelude::*;

#[system(priority = 3)]
//~ `#[system]` takes: group, before
fn fall() {}

fn main() {}
