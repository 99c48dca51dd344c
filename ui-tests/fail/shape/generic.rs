use tickwork::prelude::*;

#[system]
fn reap<C: Component>(_: &C) {}
//~ call it from a system with concrete types

#[system(after = reap)]
fn count() {}

fn main() {}
