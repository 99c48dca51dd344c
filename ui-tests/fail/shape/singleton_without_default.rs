use tickwork::prelude::*;

#[singleton]
struct Score(u32);
//~ the singleton `Score` has no `Default`

#[system]
fn count(_: &mut Score) {}

fn main() {}
