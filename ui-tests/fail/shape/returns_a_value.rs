use tickwork::prelude::*;

#[system]
fn count() -> u32 {
    //~ a system returns `()`
    1
}

fn main() {}
