use tickwork::instantiate;
use tickwork::prelude::*;

struct Burning;

#[system]
fn expire<T>(_: &mut T) {}

instantiate!(expire::<Burning>);
//~ neither a component nor a singleton

fn main() {}
