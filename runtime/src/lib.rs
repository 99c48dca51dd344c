//! A game's simulation from plain functions.

pub mod calendar;
mod cpu;
mod message;
mod order;
mod schedule;
mod time;
pub mod transform;

pub use glam;
pub use time::{
    Delta, EcsTime, Firings, FixedConfig, FixedStepper, Frame, Stopwatch, TimeError, Timer,
};
mod access;
