use tickwork::prelude::*;

#[system(before = integrate)]
//~ steer → integrate → steer
fn steer() {}

#[system(before = steer)]
fn integrate() {}

check_order![steer, integrate];

fn main() {}
