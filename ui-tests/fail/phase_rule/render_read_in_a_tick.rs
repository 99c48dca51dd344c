use tickwork::prelude::*;

#[system(group = FixedStep)]
fn aim(_: &RenderTransform) {}
//~ `aim` runs in `FixedStep`
//~ depends on the frame rate

fn main() {}
