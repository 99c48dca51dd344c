use tickwork::prelude::*;

#[derive(Event, Clone)]
struct Scored(u32);

#[system(parallel)]
fn cheer(_: Entity, _: &mut EventReader<Scored>) {}
//~ threads cannot share

fn main() {}
