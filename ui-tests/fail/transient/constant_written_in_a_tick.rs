use tickwork::prelude::*;

#[singleton(constant)]
#[derive(Default)]
struct Prices;

#[system(group = FixedStep)]
fn inflate(_: &mut Prices) {}
//~ `group = Startup`

fn main() {}
