use tickwork::prelude::*;

#[singleton(derived = rebuild, manual)]
//~ remove `manual`
struct Grid;

fn rebuild(_: &mut World) {}

fn main() {}
