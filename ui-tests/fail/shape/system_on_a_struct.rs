use tickwork::prelude::*;

#[system]
//~ `#[system]` goes on a function
struct Movement;

#[system(after = Movement)]
fn follow() {}

fn main() {}
