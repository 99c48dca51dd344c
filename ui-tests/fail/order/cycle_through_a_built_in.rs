use tickwork::prelude::*;

#[system(group = Presentation, after = Interpolate, before = EnsurePrevRender)]
//~ must each run before the next
fn smooth() {}

fn main() {}
