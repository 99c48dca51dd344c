//! A game's simulation from plain functions.

mod cpu;
mod message;
mod order;
mod schedule;
mod time;
pub mod transform;

pub use glam;
pub use time::{Delta, EcsTime, FixedConfig, FixedStepper, Frame, TimeError};
mod access;
