//! The entity component system: the data of a game, and the systems' way to it.
//!
//! All the `unsafe` code that relies on how rows are stored is in this folder, and so is all the code
//! that can change how they are stored.

pub(crate) mod access;
#[cfg(feature = "serde")]
pub(crate) mod codec;
pub(crate) mod command;
pub(crate) mod data;
pub(crate) mod entity;
pub(crate) mod event;
#[cfg(feature = "serde")]
mod overwrite;
pub(crate) mod query;
pub(crate) mod registration;
pub(crate) mod relation;
pub(crate) mod storage;
pub(crate) mod system;
pub(crate) mod world;
