use tickwork::prelude::*;

struct Mana(u32);

#[system]
fn drain(all: &mut Query<&mut Mana>) {
    //~ #[derive(Component)]
    for mana in all.iter_mut() {
        mana.0 = 0;
    }
}

fn main() {}
