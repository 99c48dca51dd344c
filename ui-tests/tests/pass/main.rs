//! Programs that must compile with no warning, also under clippy, and then do what they say.
//!
//! `renamed/` compiles this file once more, in edition 2021.
#![forbid(unsafe_code, unused_imports, dead_code, unused_variables, non_camel_case_types)]
#![warn(missing_debug_implementations, unreachable_pub, unused_qualifications, unused_results)]

mod configuration;
mod defaults;
mod generics;
mod macros;
mod names;
mod order;
mod parameters;

use tickwork::prelude::*;

/// The names of the systems that have run, in order.
#[singleton]
#[derive(Default)]
pub(crate) struct Trace(pub(crate) Vec<&'static str>);

/// An app with the systems of one module.
pub(crate) fn app(module: &str) -> App {
    App::builder().only(module).build().expect("the program is right")
}

/// What one frame of a module's systems leaves in the trace.
pub(crate) fn trace(module: &str) -> Vec<&'static str> {
    let mut app = app(module);
    _ = app.tick_fixed(0.0);
    std::mem::take(&mut app.world_mut().singleton_mut::<Trace>().0)
}
