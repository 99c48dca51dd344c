//! What a request comes to: a reply for the page, or the reason that there is none.

use serde_json::Value as Json;

pub(super) enum Reply {
    Json(Json),
    /// JSON that takes long to build. The server's thread does that, so that no frame waits for it.
    Deferred(Box<dyn FnOnce() -> Json + Send>),
    Bytes(Vec<u8>),
}

impl Reply {
    pub(super) fn deferred(build: impl FnOnce() -> Json + Send + 'static) -> Self {
        Self::Deferred(Box::new(build))
    }
}

impl From<Json> for Reply {
    fn from(json: Json) -> Self {
        Self::Json(json)
    }
}

/// Why a request has no answer.
#[derive(Debug)]
pub(super) enum NoAnswer {
    /// The work goes on when the page asks again.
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

pub(super) type Answer = Result<Reply, NoAnswer>;
