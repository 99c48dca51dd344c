use tickwork::prelude::*;

#[system]
fn count(_: &World) {}
//~ take it by `&mut`

fn main() {}
