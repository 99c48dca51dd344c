//! The settings of a whole world.

use serde::{Deserialize, Serialize};
use tickwork_macros::Checksum;

use super::dimension::Vector;
use super::mistake::{Checked, Problem, finite_vector, positive};
use crate::ecs::registration::Registration;
use crate::ecs::{
    AsSingleton, Codec, Data, Declaration, Descriptor, FROZEN, Singleton, StateVTable,
};

/// Gravity and accuracy: a singleton of the simulation. Changing it wakes every body.
#[derive(Checksum, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PhysicsConfig {
    /// In units a second squared; 9.81 downwards by default.
    pub gravity: Vector,
    /// How many of the game's units make a metre; 1 by default. rapier's tolerances follow it, and so
    /// does its limit of 400 metres a second.
    pub units_per_metre: f32,
    /// From 1 to 256; 4 by default. More make tall stacks and long chains stiffer, and take longer.
    pub substeps: u32,
}

impl PhysicsConfig {
    const MAX_SUBSTEPS: u32 = 256;

    /// Earth's gravity for a game in other units, such as pixels.
    pub fn with_units_per_metre(units_per_metre: f32) -> Self {
        Self {
            gravity: Vector::Y * -9.81 * units_per_metre + Vector::ZERO,
            units_per_metre,
            substeps: 4,
        }
    }
}

impl Default for PhysicsConfig {
    fn default() -> Self {
        Self::with_units_per_metre(1.0)
    }
}

impl Checked for PhysicsConfig {
    fn check(&self) -> Result<(), Problem> {
        finite_vector("gravity", self.gravity)?;
        positive("units per metre", self.units_per_metre)?;
        let is_in_range = (1..=Self::MAX_SUBSTEPS).contains(&self.substeps);
        Problem::unless(is_in_range, "substeps", self.substeps, "from 1 to 256")
    }
}

impl Singleton for PhysicsConfig {}

// It is lazy, so that a game without bodies has the checksums and saves that it has without the feature.
impl Data for PhysicsConfig {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::new("PhysicsConfig", module_path!(), "", 0).named(saved_name!(PhysicsConfig)),
        StateVTable::WHOLE.frozen_if(FROZEN).saved(Codec::SERDE).described(),
    )
    .shared()
    .lazy()
    .default(Some(Self::default));
}

inventory::submit!(Registration::singleton::<PhysicsConfig>(module_path!()));
