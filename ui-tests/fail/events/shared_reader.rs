use tickwork::prelude::*;

#[derive(Event, Clone)]
struct Scored(u32);

#[system]
fn cheer(_: &EventReader<Scored>) {}
//~ take it by `&mut`

fn main() {}
