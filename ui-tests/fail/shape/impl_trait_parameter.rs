use tickwork::prelude::*;

#[system]
fn reap(_: &impl Component) {}
//~ a system cannot be generic

fn main() {}
