//! A recording as data: a log of entries that only grows, and an index of the ticks in it.
//!
//! Nothing here runs a game. `recorder/` writes the entries, and `player.rs` plays them.

mod delta;
mod error;
mod file;
mod frame;
mod log;
mod packed;
mod payload;
mod store;

pub use error::ReplayError;
pub(crate) use frame::Kind;
pub use log::Recording;
pub(crate) use log::{RunId, Save, SpanId};
pub(crate) use packed::PackedSave;
pub(crate) use payload::{Actions, PlayerRecord, encode_environment};
pub(crate) use store::Store;
