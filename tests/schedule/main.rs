//! The rules of order, the points where commands apply, and what a game can ask about its schedule.

mod commands;
mod compiled;
mod crates;
mod inspection;
#[allow(dead_code, reason = "the runtime's own tests use the rest")]
#[path = "../../runtime/src/schedule/tests/model.rs"]
mod model;
mod refusals;
mod rules;

use tickwork::AppBuilder;
use tickwork::prelude::*;

/// The systems that have run, in order.
#[singleton(transient)]
#[derive(Default)]
struct Log(Vec<&'static str>);

/// Declares systems that write their names to the [`Log`].
macro_rules! logging {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        $(#[$attribute])*
        pub fn $name(log: &mut $crate::Log) {
            log.0.push(stringify!($name));
        }
    )*};
}
use logging;

/// A builder for the systems of the module `name`, inside the calling module.
macro_rules! game {
    ($name:ident) => {
        App::builder().only(concat!(module_path!(), "::", stringify!($name)))
    };
}
use game;

/// What one frame of one tick writes to the [`Log`].
fn one_frame(builder: AppBuilder) -> Vec<&'static str> {
    let mut app = builder.singleton(Log::default()).build().unwrap();
    assert_eq!(app.tick_fixed(1.5 / 60.0).ticks(), 1);
    std::mem::take(&mut app.world_mut().singleton_mut::<Log>().0)
}
