//! One call of rapier's character controller.

use super::rapier::control::{CharacterCollision, KinematicCharacterController};
use super::rapier::dynamics::RigidBodySet;
use super::rapier::geometry::{Aabb, ColliderBuilder, ColliderSet, SharedShape};
use super::rapier::math::{Pose, Vector};
use super::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::rapier::parry::query::DefaultQueryDispatcher;
use super::rapier::pipeline::{QueryFilter, QueryPipeline};

/// A shape in world space.
#[derive(Clone)]
pub(crate) struct Solid {
    pub(crate) shape: SharedShape,
    pub(crate) pose: Pose,
}

/// A move that slides along walls, and climbs steps and slopes.
pub(crate) struct Slide {
    pub(crate) controller: KinematicCharacterController,
    pub(crate) character: Solid,
    pub(crate) obstacles: Vec<Solid>,
    pub(crate) translation: Vector,
}

/// Where a character has met an obstacle, in world space.
#[derive(Clone, Copy)]
pub(crate) struct Bump {
    /// The obstacle's index.
    pub(crate) obstacle: usize,
    /// How far the character had gone.
    pub(crate) distance: f32,
    pub(crate) point: Vector,
    pub(crate) normal: Vector,
}

impl Slide {
    /// Returns how far the character gets, and what it meets on the way.
    pub(crate) fn run(&self) -> (Vector, Vec<Bump>) {
        let mut colliders = ColliderSet::with_capacity(self.obstacles.len());
        let mut bounds: Vec<Aabb> = Vec::with_capacity(self.obstacles.len());
        for Solid { shape, pose } in &self.obstacles {
            colliders.insert(ColliderBuilder::new(shape.clone()).position(*pose));
            bounds.push(shape.compute_aabb(pose));
        }
        let queries = QueryPipeline {
            dispatcher: &DefaultQueryDispatcher,
            bvh: &Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds),
            bodies: &RigidBodySet::new(),
            colliders: &colliders,
            filter: QueryFilter::new(),
        };

        let mut bumps = Vec::new();
        let note = |met: CharacterCollision| {
            bumps.push(Bump {
                obstacle: met.handle.into_raw_parts().0 as usize,
                distance: met.translation_applied.length(),
                point: met.hit.witness1,
                normal: met.hit.normal1,
            });
        };
        let Solid { shape, pose } = &self.character;
        // The length of the tick matters only for obstacles that have a body.
        let moved =
            self.controller.move_shape(0.0, &queries, &**shape, pose, self.translation, note);
        (moved.translation, bumps)
    }
}
