use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep)]
fn expire<T: Component>(_: &mut T) {}

instantiate!(expire::<LocalTransform>);
instantiate!(expire::<LocalTransform>, last);
//~ defined multiple times

fn main() {}
