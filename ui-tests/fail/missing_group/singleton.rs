use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Score(u32);

#[system]
fn count(_: Option<&mut Score>) {}
//~ `group = FixedStep`
//~ `group = Update`

fn main() {}
