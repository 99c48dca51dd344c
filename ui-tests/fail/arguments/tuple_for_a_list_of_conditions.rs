use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
enum Sky {
    #[default]
    Clear,
}

fn is_day() -> bool {
    true
}

#[system(run_if = (is_day, in_state(Sky::Clear)))]
//~ write `[is_day, in_state
fn march() {}

fn main() {}
