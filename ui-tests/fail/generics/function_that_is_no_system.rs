use tickwork::instantiate;
use tickwork::prelude::*;

pub fn expire<T: Component>(_: &mut T) {}

instantiate!(expire::<LocalTransform>);
//~ found function `expire`

fn main() {}
