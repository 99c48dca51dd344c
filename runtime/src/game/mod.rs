//! What most games need, built on the ECS: input, states, transforms and a calendar.

pub mod calendar;
pub(crate) mod input;
pub(crate) mod state;
pub mod transform;

use crate::ecs::{IndexesExtensions, World};

/// The kinds of state and the interpolated components that one world has met.
#[derive(Default)]
pub(crate) struct ExtensionIndex {
    states: state::StateKinds,
    interpolated: transform::InterpolatedTypes,
}

impl IndexesExtensions for World {
    type Index = ExtensionIndex;
}
