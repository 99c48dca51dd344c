use tickwork::prelude::*;

#[derive(Checksum, serde::Serialize, serde::Deserialize)]
enum Order {
    Patrol(#[serde(default, skip_deserializing)] u32),
    //~ to save the field
    //~ `#[checksum(skip)]`
}

fn main() {}
