use tickwork::prelude::*;

#[system(group = Contacts)]
fn bounce(_: Option<&mut [PrevTransform]>) {}
//~ `bounce` runs in `Contacts`

fn main() {}
