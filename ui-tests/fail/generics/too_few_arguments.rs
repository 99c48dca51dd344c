use tickwork::instantiate;
use tickwork::prelude::*;

#[system]
fn copy<A: Component, B: Component>(_: &A, _: &mut B) {}

instantiate!(copy::<LocalTransform>);
//~ give an argument for each

fn main() {}
