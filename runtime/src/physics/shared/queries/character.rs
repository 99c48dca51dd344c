//! Moves a character among the colliders around it.

use std::f32::consts::FRAC_PI_4;

use serde::{Deserialize, Serialize};
use tickwork_macros::Component;

use super::controller::Solid;
use super::convert::to_rapier;
use super::dimension::Vector;
use super::mistake::{Checked, Problem, not_negative, positive};
use super::rapier::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use super::rapier::geometry::{Aabb, Cuboid, SharedShape};
use super::rapier::math::Pose;
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::tree::Placed;
use super::walk::{Obstacle, Walk};
use super::{Colliders, Hit, HitFilter};
use crate::ecs::Entity;

/// How a character walks, for [`Colliders::move_character`]. Its lengths are shares of the character's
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

/// How far a character can go.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// In world space. Add it to the character's position.
    pub translation: Vector,
    /// What it then stands on. A slope that is steeper than [`Character::max_slope`] is no ground.
    pub ground: Option<Hit>,
    /// The walls, slopes and ceilings that it has run into on the way, in that order.
    pub hits: Vec<Hit>,
}

impl Movement {
    /// Whether it then stands on something.
    pub const fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }
}

impl Colliders {
    /// Works out how far an entity's collider gets when it tries to move by `translation`, which includes
    /// its fall. It slides along walls, climbs steps and slopes, rides on a kinematic body, and leaves
    /// a collider that it begins inside.
    ///
    /// It meets what its [`Layers`](super::super::Layers) do, apart from sensors. An entity without a
    /// usable collider does not move.
    ///
    /// # Panics
    /// If `translation` is not finite, or `character` has a value that is negative or NaN.
    #[track_caller]
    pub fn move_character(
        &self,
        entity: Entity,
        character: &Character,
        translation: Vector,
    ) -> Movement {
        if let Err(problem) = character.check() {
            panic!("the `Character` of entity {entity:?} {problem}");
        }
        assert!(
            translation.is_finite(),
            "entity {entity:?} cannot move by {translation}, which is not finite"
        );
        let Some(own) = self.tree.get(entity) else { return Movement::default() };

        let size = own.bounds.extents().max_element();
        let leeway = size * (1.0 + character.step_height + character.snap_distance + character.gap);
        let region = own.bounds.loosened(translation.length() + leeway);
        let filter = HitFilter::SOLID.except(own.body());
        let around =
            self.select(region, |it| filter.admits(it) && it.spec.layers.meets(own.spec.layers));
        let obstacles: Vec<_> = around.iter().flat_map(|it| self.obstacles(it, region)).collect();
        Walk::new(own, character, &obstacles).finish(to_rapier(translation), self.delta)
    }

    /// What there is of a collider in `region`. Casts at a long floor are rough, so a box is cut to that.
    fn obstacles<'a>(&'a self, placed: &'a Placed, region: Aabb) -> Vec<Obstacle<'a>> {
        let platform = self.platforms.get(&placed.body());
        let pose = platform.map_or(placed.pose, |it| it.after_step(placed.pose, self.delta));
        let region = region.transform_by(&pose.inverse());
        let mut solids = Vec::new();
        if let Some(parts) = placed.shape.as_composite_shape() {
            for index in parts.bvh().intersect_aabb(&region) {
                parts.map_part_at(index, &mut |_, part, _| {
                    solids.push(Solid { shape: SharedShape(part.clone_dyn().into()), pose });
                });
            }
        } else if let Some(cuboid) = placed.shape.as_cuboid() {
            solids.extend(cuboid.local_aabb().intersection(&region).map(|cut| Solid {
                shape: SharedShape::new(Cuboid::new(cut.half_extents())),
                pose: pose * Pose::from_translation(cut.center()),
            }));
        } else {
            solids.push(Solid { shape: placed.shape.clone(), pose });
        }
        solids.into_iter().map(|solid| Obstacle { placed, solid, platform }).collect()
    }
}
