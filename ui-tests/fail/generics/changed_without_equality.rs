use tickwork::instantiate;
use tickwork::prelude::*;

#[derive(Component)]
struct Burning;

#[system(changed = T)]
fn watch<T>(_: Entity) {}

instantiate!(watch::<Burning>);
//~ `#[derive(Clone, PartialEq)]`

fn main() {}
