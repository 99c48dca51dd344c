use tickwork::instantiate;
use tickwork::prelude::*;

#[system]
fn show<T: Component>(_: &T) {}

#[system(group = FixedStep, after = show)]
//~ cannot run after `show<LocalTransform>`, because `FixedStep` always runs before `Update`
fn count() {}

instantiate!(show::<LocalTransform>);

fn main() {}
