use tickwork::prelude::*;

#[group(run_if = true)]
//~ cannot be used as `run_if`
struct Cheats;

fn main() {}
