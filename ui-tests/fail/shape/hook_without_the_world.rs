use tickwork::prelude::*;

fn load() {}

#[system(on_create = load)]
//~ `load` does not fit `on_create`
fn draw() {}

fn main() {}
