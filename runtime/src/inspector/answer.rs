//! What a request comes to: JSON for the page, or the reason that there is none.

use serde_json::Value as Json;

/// Why a request has no answer.
#[derive(Debug)]
pub(super) enum NoAnswer {
    /// The work goes on in the coming frames, and the page should ask again.
    Pending,
    Refused(String),
}

impl<E: std::error::Error> From<E> for NoAnswer {
    fn from(error: E) -> Self {
        Self::Refused(error.to_string())
    }
}

pub(super) fn refused<T>(reason: impl Into<String>) -> Result<T, NoAnswer> {
    Err(NoAnswer::Refused(reason.into()))
}

pub(super) type Answer = Result<Json, NoAnswer>;
