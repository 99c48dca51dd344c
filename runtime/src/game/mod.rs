//! What most games need, built on the ECS: input, states, transforms and a calendar.

pub mod calendar;
pub(crate) mod input;
pub(crate) mod state;
pub mod transform;
