use tickwork::prelude::*;

use std::time;

#[system]
fn time() {
    //~ `time`
    let _ = time::Duration::ZERO;
}

fn main() {}
