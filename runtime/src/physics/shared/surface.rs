//! The components that say what a collider is made of, and what it meets.

use serde::{Deserialize, Serialize};
use tickwork_macros::Component;

use super::mistake::{Checked, Problem, not_negative};

/// What the collider of the same entity is made of.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(Material))]
#[serde(default)]
pub struct Material {
    /// From 0 for ice to about 1 for rubber; 0.5 by default. A contact has the lesser of its two.
    pub friction: f32,
    /// The share of its speed that a bounce keeps; 0 by default. A contact has the greater of its two.
    pub restitution: f32,
    /// The mass of a unit of its area or volume; 1 by default.
    pub density: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self { friction: 0.5, restitution: 0.0, density: 1.0 }
    }
}

impl Checked for Material {
    fn check(&self) -> Result<(), Problem> {
        not_negative("friction", self.friction)?;
        not_negative("restitution", self.restitution)?;
        not_negative("density", self.density)
    }
}

/// Makes the collider of the same entity report what overlaps it. It then stops nothing, and weighs nothing.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(__name = saved_name!(Sensor))]
pub struct Sensor;

/// Which others the collider of the same entity meets. Each bit is a layer.
///
/// Two meet if each is on a layer that the other collides with. By default a collider is on the layer
/// `1`, and collides with all.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(__name = saved_name!(Layers))]
#[serde(default)]
pub struct Layers {
    /// The layers that it is on.
    pub member_of: u32,
    /// The layers that it meets.
    pub collides_with: u32,
}

impl Layers {
    /// Whether colliders with these two meet.
    pub const fn meets(self, other: Self) -> bool {
        self.member_of & other.collides_with != 0 && other.member_of & self.collides_with != 0
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self { member_of: 1, collides_with: u32::MAX }
    }
}
