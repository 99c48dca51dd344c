use tickwork::prelude::*;

#[system]
fn reap(_: &impl Component) {}
//~ name a type parameter

fn main() {}
