//! A recording as data: a log of entries that only grows, and an index of the ticks in it.
//!
//! Nothing here runs a game. `app/recorder.rs` writes the entries, and `replay` plays them.

mod error;
mod file;
mod frame;
mod log;
mod payload;

pub use error::ReplayError;
pub(crate) use file::GrowingFile;
pub(crate) use frame::Kind;
pub use log::Recording;
#[cfg(feature = "inspector")]
pub(crate) use log::RunId;
pub(crate) use log::SpanId;
pub(crate) use payload::{Actions, PlayerRecord, encode_environment, pack, unpack};
