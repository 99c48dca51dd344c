use tickwork::prelude::*;

#[system(group = FixedStep)]
fn expire<T: Component>(_: &mut T) {}

#[system(group = FixedStep, after = expire::<LocalTransform>)]
//~ has no instance
fn count() {}

fn main() {}
