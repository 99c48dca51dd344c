use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep)]
fn expire<T: Component>(_: &mut T) {}

instantiate!(expire::<LocalTransform>, group = Physics);
//~ an instance can only add to that

fn main() {}
