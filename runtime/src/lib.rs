//! A game's simulation from plain functions.

mod cpu;
mod message;
pub mod transform;

pub use glam;
