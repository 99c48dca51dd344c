use tickwork::prelude::*;

#[system(before = integrate, after = collide)]
//~ steer → integrate → collide → steer
fn steer() {}

#[system]
fn integrate() {}

#[system(after = integrate)]
fn collide() {}

fn main() {}
