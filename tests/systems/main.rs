//! How a system is run: its loops, threads, generic systems and structs of parameters.

mod generic_singletons;
mod generic_systems;
mod loops;
mod offsets;
mod parallel;
mod previous;
mod split_output;
mod structs;
#[path = "../support.rs"]
mod support;
mod threads;
mod threads_and_rayon;

use tickwork::prelude::*;

/// An app with the systems of one module.
fn app(module: &str) -> App {
    App::builder().only(module).headless().build().unwrap()
}

fn run(app: &mut App, ticks: u32) {
    (0..ticks).for_each(|_| _ = app.tick_fixed(1.0 / 60.0));
}

/// Runs `work` in a pool of so many threads.
fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
