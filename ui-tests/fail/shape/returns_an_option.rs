use tickwork::prelude::*;

#[system]
fn aim() -> Option<()> {
    //~ a system returns `()`
    None
}

fn main() {}
