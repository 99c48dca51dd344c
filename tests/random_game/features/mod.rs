//! What the game has on top of `simulation.rs` and `view.rs`, one file for each feature.
//!
//! A file declares its own components and systems, which the app finds by itself. Its ticks take
//! their choices from `Dice`, and can put what they see into the checksum with `observe`. Whatever
//! else it needs goes in a [`Feature`] in the list below.

#[cfg(feature = "physics")]
mod bodies;
mod bonds;
pub mod crowd;
mod generics;
mod neighbours;
mod prefabs;
mod sprites;
mod terrain;
mod writes;

use tickwork::prelude::*;

use crate::simulation::Dice;
use crate::view::Picture;

pub const FEATURES: &[Feature] = &[
    sprites::FEATURE,
    generics::FEATURE,
    prefabs::FEATURE,
    writes::FEATURE, // One on each line.
    bonds::FEATURE,
    crowd::FEATURE,
    neighbours::FEATURE,
    terrain::FEATURE,
    #[cfg(feature = "physics")]
    bodies::FEATURE,
];

/// The points at which the host calls a feature.
pub struct Feature {
    /// Runs once, after the rocks are spawned.
    pub setup: fn(&mut World),
    /// Changes the world from outside, before each tick. A replay gets the same dice.
    pub before_tick: fn(&mut World, &mut Dice),
    /// Adds rows to the picture of a frame, which must equal that of a plain run.
    pub draw: fn(&World, &mut Picture),
    /// Asserts what must hold after any frame, even one that shows a wrong guess.
    pub check: fn(&World),
}

impl Feature {
    pub const NONE: Self =
        Self { setup: |_| {}, before_tick: |_, _| {}, draw: |_, _| {}, check: |_| {} };
}
