use tickwork::prelude::*;

#[derive(Event, Clone)]
struct Scored(u32);

#[system]
fn cheer(_: &Scored) {}
//~ which is an event

fn main() {}
