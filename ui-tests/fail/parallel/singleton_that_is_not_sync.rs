use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Hits(std::cell::Cell<u32>);

#[system(parallel)]
fn count(_: Entity, _: &Hits) {}
//~ make the singleton `Sync`

fn main() {}
