use tickwork::prelude::*;

#[group(parent = Physics, repeat = 0)]
//~ a whole number from 1 up
struct Solver;

fn main() {}
