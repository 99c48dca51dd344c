//! Looking into a game: its values, and how two of its states differ.

pub mod inspect;
mod silent;
pub(crate) mod sync_test;
