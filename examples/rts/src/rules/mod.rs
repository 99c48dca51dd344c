//! The simulation: everything that the machines of a match must agree on.
//!
//! Lengths are in tiles, and y points down the screen.

pub mod combat;
pub mod computer;
pub mod economy;
pub mod land;
pub mod motion;
pub mod orders;
pub mod pieces;
pub mod players;
pub mod setup;

use tickwork::prelude::*;

/// Takes the players' orders, and the computer's.
#[group(parent = FixedStep)]
struct Command;

/// Decides what each unit does, and so sets its velocity.
#[group(parent = FixedStep, after = Command)]
struct Act;
