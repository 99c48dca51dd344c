use tickwork::instantiate;
use tickwork::prelude::*;

#[derive(Component)]
struct Burning;

#[system(group = FixedStep)]
fn copy<A, B>(_: &A, _: &mut B) {}

instantiate!(copy::<Burning, LocalTransform>);
instantiate!(copy::<Burning, Burning>);
//~ `copy<Burning, Burning>` takes `&A` and `&mut B`, which could be the same `Burning`

fn main() {}
