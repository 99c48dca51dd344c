use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep)]
fn expire<T: Component>(_: &mut T) {}

instantiate!(expire::<LocalTransform>, afer = CopyPrev, name = fade);
//~ did you mean `after`?

#[system(group = FixedStep, after = fade)]
fn count() {}

fn main() {}
