use tickwork::prelude::*;

#[system]
fn integrate() {}

#[system(before = integrat)]
//~ `integrat`
fn fall() {}

#[system(before = fall)]
fn steer() {}

fn main() {}
