use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep)]
fn expire<T: Component>(_: &mut T) {}

instantiate!(expire);
//~ needs the generic arguments

fn main() {}
