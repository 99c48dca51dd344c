use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep)]
fn expire<T: Component>(_: &mut T) {}

instantiate!(expire::<LocalTransform, LocalTransform>);
//~ 2 generic arguments were supplied

fn main() {}
