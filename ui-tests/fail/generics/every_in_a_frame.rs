use tickwork::instantiate;
use tickwork::prelude::*;

#[system(every = 2)]
fn think<T: Component>(_: &T) {}

instantiate!(think::<LocalTransform>);
//~ `every` works only in a tick phase

fn main() {}
