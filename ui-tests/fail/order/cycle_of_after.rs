use tickwork::prelude::*;

#[system(after = integrate)]
//~ steer → integrate → steer
fn steer() {}

#[system(after = steer)]
fn integrate() {}

fn main() {}
