use tickwork::prelude::*;

#[singleton(derived = rebuild)]
//~ mismatched types
#[derive(Default)]
struct Grid;

fn rebuild(_: &World) -> Grid {
    Grid
}

fn main() {}
