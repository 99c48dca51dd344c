use tickwork::prelude::*;

#[system(befor = integrate, name = falling)]
//~ did you mean `before`?
fn fall() {}

#[system(after = falling)]
fn integrate() {}

fn main() {}
