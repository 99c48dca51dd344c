use tickwork::prelude::*;

#[singleton]
#[derive(Component, Default)]
//~ cannot both be a singleton and derive `Component`
struct Score(u32);

fn main() {}
