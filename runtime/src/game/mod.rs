//! What most games need, built on the ECS: input, states, transforms, neighbours and a calendar.

pub mod calendar;
pub(crate) mod index;
pub(crate) mod input;
pub(crate) mod nearby;
pub(crate) mod state;
pub mod transform;

use crate::ecs::{IndexesExtensions, World};

/// The kinds of state, the interpolated components and the indexes that one world has met.
#[derive(Default)]
pub(crate) struct ExtensionIndex {
    states: state::StateKinds,
    interpolated: transform::InterpolatedTypes,
    indexes: index::Indexes,
}

impl IndexesExtensions for World {
    type Index = ExtensionIndex;
}
