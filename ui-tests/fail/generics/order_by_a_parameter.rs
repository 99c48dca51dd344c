use tickwork::instantiate;
use tickwork::prelude::*;

#[system(group = FixedStep, every = N)]
//~ give this argument to `instantiate!`
fn think<const N: u32>() {}

instantiate!(think::<4>);

fn main() {}
