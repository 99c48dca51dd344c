use tickwork::prelude::*;

#[system]
fn spawn(_: &mut Commands, _: &mut Commands) {}
//~ take it once

fn main() {}
