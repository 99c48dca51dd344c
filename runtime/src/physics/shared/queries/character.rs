//! rapier's character controller, on the colliders around one character.

use std::f32::consts::FRAC_PI_4;

use serde::{Deserialize, Serialize};
use tickwork_macros::Component;

use super::super::Body;
use super::super::mistake::{Checked, Problem, not_negative, positive};
use super::convert::{from_rapier, to_rapier};
use super::dimension::{Vector, angular_to_rapier};
use super::rapier::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use super::rapier::dynamics::{RigidBodyBuilder, RigidBodySet};
use super::rapier::geometry::{ColliderBuilder, ColliderSet};
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::rapier::parry::query::DefaultQueryDispatcher;
use super::rapier::pipeline::{QueryFilter, QueryPipeline};
use super::tree::Placed;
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
    /// The gap that it keeps to every collider; 0.01 by default.
    pub gap: f32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            up: Vector::Y,
            max_slope: FRAC_PI_4,
            step_height: 0.2,
            snap_distance: 0.2,
            gap: 0.01,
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

    fn to_rapier(self) -> KinematicCharacterController {
        let share = |share: f32| (share > 0.0).then_some(CharacterLength::Relative(share));
        KinematicCharacterController {
            up: to_rapier(self.up.normalize()),
            offset: CharacterLength::Relative(self.gap),
            autostep: share(self.step_height).map(|max_height| CharacterAutostep {
                max_height,
                min_width: CharacterLength::Relative(Self::STEP_WIDTH),
                include_dynamic_bodies: true,
            }),
            max_slope_climb_angle: self.max_slope,
            min_slope_slide_angle: self.max_slope,
            snap_to_ground: share(self.snap_distance),
            ..KinematicCharacterController::default()
        }
    }
}

/// How far a character can go.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// In world space. Add it to the character's position.
    pub translation: Vector,
    /// Whether it then stands on something.
    pub is_grounded: bool,
    /// What it has run into on the way, in that order.
    pub hits: Vec<Hit>,
}

impl Colliders {
    /// Works out how far an entity's collider gets when it tries to move by `translation`, which includes
    /// its fall. It slides along walls, climbs steps and slopes, and rides on a kinematic body that has a
    /// [`Velocity`](super::super::Velocity).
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
        let filter = HitFilter::SOLID.except(own.body());
        let around = self.select(own.bounds.loosened(translation.length() + leeway), |it| {
            filter.admits(it) && it.spec.layers.meets(own.spec.layers)
        });
        let (bodies, colliders) = self.to_rapier(&around);
        let bounds: Vec<_> = around.iter().map(|it| it.bounds).collect();
        let bvh = &Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
        let queries = QueryPipeline {
            dispatcher: &DefaultQueryDispatcher,
            bvh,
            bodies: &bodies,
            colliders: &colliders,
            filter: QueryFilter::new(),
        };

        let mut hits = Vec::new();
        let moved = character.to_rapier().move_shape(
            self.delta,
            &queries,
            &*own.shape,
            &own.pose,
            to_rapier(translation),
            |met| {
                let placed = around[met.handle.into_raw_parts().0 as usize];
                hits.push(Hit::new(
                    placed,
                    met.translation_applied.length(),
                    met.hit.witness1,
                    met.hit.normal1,
                ));
            },
        );
        Movement { translation: from_rapier(moved.translation), is_grounded: moved.grounded, hits }
    }

    /// A small world of these colliders. The index of each one's handle is its position in the list.
    fn to_rapier(&self, list: &[&Placed]) -> (RigidBodySet, ColliderSet) {
        let (mut bodies, mut colliders) =
            (RigidBodySet::new(), ColliderSet::with_capacity(list.len()));
        for placed in list {
            let collider = ColliderBuilder::new(placed.shape.clone()).density(0.0);
            let platform = placed.spec.owner.filter(|it| it.kind == Body::Kinematic);
            match platform.and_then(|it| self.platforms.get(&it.entity)) {
                Some(&(pose, velocity)) => {
                    let body = RigidBodyBuilder::kinematic_velocity_based()
                        .pose(pose)
                        .linvel(to_rapier(velocity.linear))
                        .angvel(angular_to_rapier(velocity.angular));
                    let body = bodies.insert(body);
                    colliders.insert_with_parent(
                        collider.position(pose.inv_mul(&placed.pose)),
                        body,
                        &mut bodies,
                    )
                }
                None => colliders.insert(collider.position(placed.pose)),
            };
        }
        (bodies, colliders)
    }
}
