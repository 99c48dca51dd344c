use tickwork::prelude::*;

#[system]
fn fall() {}

struct Combat;

check_order![fall, Combat];
//~ `Combat` is not a system or a group

fn main() {}
