use tickwork::prelude::*;

#[system(group = FixedStep)]
fn aim(_: &Query<(Entity, Option<&RenderTransform>)>) {}
//~ `RenderTransform`

fn main() {}
