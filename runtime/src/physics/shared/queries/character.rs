//! The settings of a character.

use std::f32::consts::FRAC_PI_4;

use serde::{Deserialize, Serialize};
use tickwork_macros::Component;

use super::convert::to_rapier;
use super::dimension::Vector;
use super::mistake::{Checked, Problem, not_negative, positive};
use super::rapier::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};

/// How a character walks, for [`move_character`](super::Colliders::move_character). Its lengths are shares of the character's
/// height, so the defaults suit any units.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(Character))]
#[serde(default)]
pub struct Character {
    /// Against gravity; y by default.
    pub up: Vector,
    /// The steepest slope that it climbs, and does not slide down. In radians; 45 degrees by default.
    pub max_slope: f32,
    /// The highest step that it climbs; 0.2 by default.
    pub step_height: f32,
    /// How far it follows the ground down a step or a slope, unless it moves upwards; 0.2 by default.
    pub snap_distance: f32,
    /// The gap that it keeps to every collider; 0.005 by default.
    pub gap: f32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            up: Vector::Y,
            max_slope: FRAC_PI_4,
            step_height: 0.2,
            snap_distance: 0.2,
            gap: 0.005,
        }
    }
}

impl Checked for Character {
    fn check(&self) -> Result<(), Problem> {
        Problem::unless(self.up.try_normalize().is_some(), "up", self.up, "a direction")?;
        not_negative("max slope", self.max_slope)?;
        not_negative("step height", self.step_height)?;
        not_negative("snap distance", self.snap_distance)?;
        positive("gap", self.gap)
    }
}

impl Character {
    /// The room that a step must have to stand on, as a share of the character's width.
    const STEP_WIDTH: f32 = 0.25;

    /// `gap` is in the game's units. The controller is not asked to find the ground.
    pub(super) fn to_rapier(self, gap: f32) -> KinematicCharacterController {
        KinematicCharacterController {
            up: to_rapier(self.up.normalize()),
            offset: CharacterLength::Absolute(gap),
            slide: true,
            autostep: (self.step_height > 0.0).then_some(CharacterAutostep {
                max_height: CharacterLength::Relative(self.step_height),
                min_width: CharacterLength::Relative(Self::STEP_WIDTH),
                include_dynamic_bodies: true,
            }),
            max_slope_climb_angle: self.max_slope,
            min_slope_slide_angle: self.max_slope,
            snap_to_ground: None,
            normal_nudge_factor: gap / 100.0,
        }
    }
}
