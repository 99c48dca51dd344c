use tickwork::prelude::*;

#[system(before = integrate)]
//~ steer → integrate → collide → steer
fn steer() {}

#[system(before = collide)]
fn integrate() {}

#[system(before = steer)]
fn collide() {}

fn main() {}
