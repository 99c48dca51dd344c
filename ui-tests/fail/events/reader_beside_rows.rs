use tickwork::prelude::*;

#[derive(Event, Clone)]
struct Quake;

#[system]
fn shake(_: &mut LocalTransform, _: &mut EventReader<Quake>) {}
//~ the first would read every event

fn main() {}
