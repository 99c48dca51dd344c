use tickwork::prelude::*;

#[system]
unsafe fn poke() {}
//~ a system cannot be `unsafe`

fn main() {}
