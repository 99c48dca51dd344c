use tickwork::instantiate;
use tickwork::prelude::*;

#[derive(Component)]
struct Burning;

trait Effect: Component {}

#[system]
fn expire<T: Effect>(_: &mut T) {}

instantiate!(expire::<Burning>);
//~ `Burning: Effect`

fn main() {}
