use tickwork::prelude::*;

#[derive(Event, Clone)]
#[event(confirmed, transient)]
//~ remove `transient`
struct Build;

fn main() {}
