use tickwork::prelude::*;

#[derive(Event, Clone)]
struct Quake;

#[system]
fn shake(_: &mut EventWriter<Quake>, _: &mut EventWriter<Quake>) {}
//~ two writers

fn main() {}
