use tickwork::prelude::*;

#[system]
fn fall(_: &mut Velocty) {}
//~ `Velocty`

fn main() {}
