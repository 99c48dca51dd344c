use tickwork::instantiate;
use tickwork::prelude::*;

#[system]
fn thaw() {}

#[system(before = thaw)]
//~ thaw → expire<LocalTransform> → thaw
fn expire<T: Component>(_: &mut T) {}

instantiate!(expire::<LocalTransform>, after = thaw);

fn main() {}
