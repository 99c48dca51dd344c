//! The settings that the clock refuses.

use std::time::Duration;

use crate::base::message::debug_as_display;

/// A setting that the clock refused. Nothing was changed.
#[derive(Clone, Copy, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TimeError {
    /// The step is shorter than a millisecond or longer than an hour.
    #[error("a step of {0:?} is out of range: use one from 1 ms to an hour")]
    StepOutOfRange(Duration),
    /// The time scale is negative, infinite or NaN.
    #[error("{0} is not a time scale: use a finite number, 0 or more")]
    InvalidScale(f64),
}

debug_as_display!(TimeError);
