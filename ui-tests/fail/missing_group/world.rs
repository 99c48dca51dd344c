use tickwork::prelude::*;

#[system]
fn cheat(_: &mut World) {}
//~ `group = FixedStep`
//~ `group = Update`

fn main() {}
