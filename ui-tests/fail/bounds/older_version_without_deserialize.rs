use tickwork::prelude::*;

struct OldFuel(u8);

#[derive(Component)]
#[component(version = 2, from = OldFuel)]
//~ OldFuel
struct Fuel(u32);

impl From<OldFuel> for Fuel {
    fn from(old: OldFuel) -> Self {
        Self(old.0.into())
    }
}

fn main() {}
