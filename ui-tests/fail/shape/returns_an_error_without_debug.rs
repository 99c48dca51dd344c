use tickwork::prelude::*;

struct Miss;

#[system]
fn aim() -> Result<(), Miss> {
    //~ whose error is `Debug`
    Err(Miss)
}

fn main() {}
