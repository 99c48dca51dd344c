use tickwork::prelude::*;

#[system]
fn integrate() {}

#[system(before = "integrate")]
//~ not a string; write `before = integrate`
fn fall() {}

#[system(before = fall)]
fn steer() {}

fn main() {}
