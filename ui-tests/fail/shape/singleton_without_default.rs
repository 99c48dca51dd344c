use tickwork::prelude::*;

#[singleton]
struct Score(u32);
//~ the singleton `Score` has no `Default`

#[system(group = FixedStep)]
fn count(_: &mut Score) {}

fn main() {}
