use tickwork::prelude::*;

#[system]
fn think<const FAST: bool>() {}
//~ use a type or a number

fn main() {}
