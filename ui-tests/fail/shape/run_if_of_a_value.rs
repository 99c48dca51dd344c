use tickwork::prelude::*;

#[group(parent = Update, run_if = true)]
//~ cannot be used as `run_if`
struct Cheats;

fn main() {}
