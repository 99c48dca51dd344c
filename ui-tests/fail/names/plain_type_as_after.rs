use tickwork::prelude::*;

struct Combat;

#[system(after = Combat)]
//~ `Combat` is not a system or a group
fn heal() {}

fn main() {}
