//! The clock: how the duration of each frame becomes a whole number of ticks.
//!
//! This module never reads a system clock: the caller passes in each frame's duration. That is
//! converted to an integer once, as a [`Delta`], and all later arithmetic is exact.
//!
//! [`FixedStepper`] is the accumulator; [`EcsTime`] wraps it in scale,
//! pause and the deltas that systems read. Nothing here knows of worlds.

#[cfg(feature = "serde")]
pub(crate) mod checked_serde;
mod clock;
mod config;
mod delta;
mod error;
mod lock;
mod stepper;
#[cfg(test)]
pub(crate) mod tests;
mod timer;

pub(crate) use clock::Pace;
pub use clock::{EcsTime, Frame};
pub use config::FixedConfig;
pub use delta::Delta;
pub use error::TimeError;
pub use stepper::FixedStepper;
pub(crate) use stepper::Simulated;
pub use timer::{Firings, Stopwatch, Timer};
