use tickwork::prelude::*;

#[singleton(transient)]
#[derive(Default)]
struct Camera;

#[system(group = FixedStep)]
fn aim(_: &Camera) {}
//~ is `transient`
//~ `#[singleton(constant)]`

fn main() {}
