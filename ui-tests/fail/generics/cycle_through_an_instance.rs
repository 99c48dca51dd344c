use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep)]
fn thaw() {}

#[system(group = FixedStep, before = thaw)]
//~ thaw → expire<LocalTransform> → thaw
fn expire<T: Component>(_: &mut T) {}

instantiate!(expire::<LocalTransform>, after = thaw);

fn main() {}
