//! Generic systems and singletons, structs of parameters, and `offset`.

mod offsets;
mod singletons;
mod structs;
mod systems;

use tickwork::prelude::*;

/// An app with the systems of one module.
fn app(module: &str) -> App {
    App::builder().only(module).headless().build().unwrap()
}

fn run(app: &mut App, ticks: u32) {
    (0..ticks).for_each(|_| _ = app.tick_fixed(1.0 / 60.0));
}
