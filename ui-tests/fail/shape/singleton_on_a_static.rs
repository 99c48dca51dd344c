use tickwork::prelude::*;

#[singleton]
//~ `#[singleton]` goes on a struct or an enum
static GRAVITY: f32 = 9.81;

fn main() {}
