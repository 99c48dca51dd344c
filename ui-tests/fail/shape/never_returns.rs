use tickwork::prelude::*;

#[system]
fn quit() -> ! {
    //~ a system returns `()`
    std::process::exit(0)
}

fn main() {}
