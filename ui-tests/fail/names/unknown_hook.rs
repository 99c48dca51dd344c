use tickwork::prelude::*;

#[system(on_create = lod)]
//~ `lod`
fn draw() {}

fn main() {}
