use tickwork::prelude::*;

#[singleton]
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Dice {
    rolls: u32,
    #[serde(skip)]
    //~ to save the field
    //~ `#[checksum(skip)]`
    state: u64,
}

fn main() {}
