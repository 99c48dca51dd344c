//! Looking into a game: its values, and how two of its states differ.

#[path = "../app/blame.rs"]
mod blame;
pub mod inspect;
mod silent;
pub(crate) mod sync_test;
