use tickwork::prelude::*;

#[system]
fn show(_: &Entity) {}
//~ take `Entity` by value

fn main() {}
