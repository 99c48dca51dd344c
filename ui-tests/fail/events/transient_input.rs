use tickwork::prelude::*;

#[derive(Event, Clone)]
#[event(input, transient)]
//~ remove `transient`
struct Build;

fn main() {}
