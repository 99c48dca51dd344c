use tickwork::prelude::*;

#[singleton(manaul)]
//~ did you mean `manual`?
struct Level(u32);

#[system]
fn show(_: &Level) {}

fn main() {}
