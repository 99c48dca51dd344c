use tickwork::prelude::*;

#[derive(Component, Default)]
//~ cannot both be a singleton and derive `Component`
#[singleton]
struct Score(u32);

fn main() {}
