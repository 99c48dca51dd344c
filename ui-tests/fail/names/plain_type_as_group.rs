use tickwork::prelude::*;

struct Combat;

#[system(group = Combat, every = 2)]
//~ `Combat` is not a group
fn strike(_: &mut LocalTransform) {}

#[system(after = strike)]
fn heal() {}

fn main() {}
