use tickwork::prelude::*;

#[system]
fn aim() {}

#[system]
fn walk() {}

#[system(after = aim, before = walk)]
//~ aim → fire → walk → turn → aim
fn fire() {}

#[system(after = walk, before = aim)]
fn turn() {}

fn main() {}
