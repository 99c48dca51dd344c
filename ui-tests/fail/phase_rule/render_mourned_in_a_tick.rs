use tickwork::prelude::*;

#[system(group = FixedStep)]
fn count(_: &mut EventReader<Removed<RenderTransform>>) {}
//~ `count` runs in `FixedStep`
//~ depends on the frame rate

fn main() {}
