use tickwork::prelude::*;

#[system]
fn aim() {}

#[system]
fn walk() {}

#[system(after = aim, before = walk)]
fn fire() {}

#[system(after = walk, before = aim)]
fn turn() {}

//~ aim → fire → walk → turn → aim

fn main() {}
