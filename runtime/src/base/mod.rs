//! Small tools that know nothing of games.

#[cfg(feature = "serde")]
#[macro_use]
mod attempt;
#[macro_use]
mod tuples;

pub mod collections;
pub(crate) mod cpu;
pub(crate) mod hash;
pub(crate) mod lists;
pub mod math;
pub(crate) mod message;
pub(crate) mod spans;
pub(crate) mod spares;
pub(crate) mod stamp;
pub(crate) mod threads;
