//! The settings that the clock refuses.

use std::fmt;
use std::time::Duration;

use crate::base::message::debug_as_display;

/// A setting that the clock refused. Nothing was changed.
#[derive(Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum TimeError {
    /// The step is shorter than a millisecond or longer than an hour.
    StepOutOfRange(Duration),
    /// The time scale is negative, infinite or NaN.
    InvalidScale(f64),
}

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StepOutOfRange(step) => {
                write!(f, "a step of {step:?} is out of range: use one from 1 ms to an hour")
            }
            Self::InvalidScale(scale) => {
                write!(f, "{scale} is not a time scale: use a finite number, 0 or more")
            }
        }
    }
}

debug_as_display!(TimeError);

impl std::error::Error for TimeError {}
