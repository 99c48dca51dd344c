use tickwork::prelude::*;

#[singleton(constant, transient)]
//~ cannot both be given
#[derive(Default)]
struct Prices;

fn main() {}
