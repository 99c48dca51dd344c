use tickwork::prelude::*;

mod physics {
    #[tickwork::system]
    pub fn integrate() {}

    pub fn is_awake() -> bool {
        true
    }
}
use physics::{integrate, is_awake};

#[system(atfer = integrate, run_if = is_awake)]
//~ did you mean `after`?
fn fall() {}

fn main() {}
