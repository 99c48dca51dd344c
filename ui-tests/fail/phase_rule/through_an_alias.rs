use tickwork::prelude::*;

type Drawn<'a> = &'a tickwork::transform::RenderTransform;

#[system(group = Physics)]
fn aim(_: Drawn) {}
//~ `RenderTransform`

fn main() {}
