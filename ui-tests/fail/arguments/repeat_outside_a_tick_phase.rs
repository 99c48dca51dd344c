use tickwork::prelude::*;

#[group(parent = Update, repeat = 4)]
//~ `repeat` works only in a tick phase
struct Solver;

#[system(group = Solver)]
fn relax() {}

fn main() {}
