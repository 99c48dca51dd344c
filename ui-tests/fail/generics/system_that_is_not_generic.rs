use tickwork::instantiate;
use tickwork::prelude::*;

#[system]
fn expire() {}

instantiate!(expire::<LocalTransform>);
//~ takes 0 generic arguments

fn main() {}
