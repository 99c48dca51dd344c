use tickwork::prelude::*;

#[derive(Action, Clone, Copy)]
struct Jump;
//~ only for an enum

fn main() {}
