use tickwork::prelude::*;

#[singleton(version = 0)]
//~ a whole number from 1 up
#[derive(Default)]
struct Score(u32);

fn main() {}
