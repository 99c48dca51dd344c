use tickwork::prelude::*;

#[system]
fn fall() {}

check_order![fall, rise];
//~ `rise`

fn main() {}
