use tickwork::prelude::*;

struct Mana(u32);

#[system]
fn drain(_: &mut Query<&mut Mana>) {}
//~ each `C` needs `#[derive(Component)]`

fn main() {}
