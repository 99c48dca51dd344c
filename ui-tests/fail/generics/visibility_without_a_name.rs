use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep)]
fn expire<T: Component>(_: &mut T) {}

instantiate!(pub expire::<LocalTransform>);
//~ give it a name

fn main() {}
