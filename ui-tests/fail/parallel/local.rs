use tickwork::prelude::*;

#[system(parallel)]
fn count(_: Entity, _: &mut Local<u32>) {}
//~ threads cannot share `&mut Local<u32>`

fn main() {}
