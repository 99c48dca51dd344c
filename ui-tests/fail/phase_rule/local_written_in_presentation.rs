use tickwork::prelude::*;

#[system(group = Presentation)]
fn shake(_: &mut LocalTransform) {}
//~ `shake` writes `LocalTransform` in `Presentation`

fn main() {}
