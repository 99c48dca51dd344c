use tickwork::prelude::*;

#[derive(Component)]
struct Path(#[checksum(skp)] Vec<u32>);
//~ did you mean `skip`?

fn main() {}
