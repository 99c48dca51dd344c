//! Why an app could not be built.

use std::error::Error;
use std::fmt;

use crate::message::debug_as_display;
use crate::schedule::Skipped;

/// A mistake that the compiler could not see. `Debug` gives the message too, since `main` prints that.
#[derive(Clone, PartialEq, Eq)]
pub struct BuildError(pub(super) String);

impl BuildError {
    pub(super) fn unmet((node, missing): Skipped) -> Self {
        Self(format!("`{}` cannot run: {missing}", node.name()))
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

debug_as_display!(BuildError);

impl Error for BuildError {}
