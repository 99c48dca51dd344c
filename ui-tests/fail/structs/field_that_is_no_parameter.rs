use tickwork::SystemParam;
use tickwork::prelude::*;

struct Score;

#[derive(SystemParam)]
struct Combat<'a> {
    score: &'a mut Score,
    //~ neither a component nor a singleton
}

#[system]
fn fight(combat: Combat) {
    _ = combat.score;
}

fn main() {}
