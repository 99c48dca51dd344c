//! A recording as data: a log of entries that only grows, and an index of the ticks in it.
//!
//! Nothing here runs a game. `recorder/` writes the entries, and `player.rs` plays them.

mod error;
mod file;
mod frame;
mod log;
mod payload;

pub use error::ReplayError;
pub(crate) use file::GrowingFile;
pub(crate) use frame::Kind;
pub use log::Recording;
pub(crate) use log::{RunId, SpanId};
pub(crate) use payload::{Actions, PlayerRecord, encode_environment, pack, unpack};
