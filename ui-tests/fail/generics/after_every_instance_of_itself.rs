use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep)]
fn expire<T: Component>(_: &mut T) {}

instantiate!(expire::<LocalTransform>, after = expire);
//~ cannot run after itself

fn main() {}
