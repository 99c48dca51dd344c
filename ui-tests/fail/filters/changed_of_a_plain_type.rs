use tickwork::prelude::*;

struct Mana;

#[system(changed = Mana)]
//~ `changed` takes components
fn show(_: Entity) {}

fn main() {}
