use tickwork::prelude::*;

#[system]
fn fall() {}

check_order!["fall"];
//~ takes the names of systems and groups

fn main() {}
