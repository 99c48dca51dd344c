//! The entity component system: the data of a game, and the systems' way to it.
//!
//! The layers above take what they need from here, and not from the modules inside. They can read a
//! world's tables and slots, but only code in this folder can change which rows and slots exist, and
//! that is what the `unsafe` code relies on.

mod access;
#[cfg(feature = "serde")]
pub(crate) mod codec;
mod command;
mod data;
mod entity;
mod event;
#[cfg(feature = "serde")]
mod overwrite;
mod query;
pub(crate) mod registration;
mod relation;
mod storage;
mod system;
mod world;

pub(crate) use access::*;
pub use {command::*, data::*, entity::*, event::*, query::*};
pub use {relation::*, storage::*, system::*, world::*};
