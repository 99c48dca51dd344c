//! The kinematic bodies, which carry the characters that stand on them.

use super::super::solver::advanced;
use super::convert::{from_rapier, to_rapier};
use super::dimension::{Transform, angular_from_rapier, tangential};
use super::mistake::Checked;
use super::rapier::math::{Pose, Vector};
use super::{Body, Solver, Velocity};
use crate::ecs::{Entity, World};

pub(super) struct Platform {
    /// The body's position in world space.
    position: Vector,
    /// Its component, which tells where the next step takes it.
    coming: Velocity,
    /// How it moved in the last step, whether by that component or by writes to its transform.
    past: Velocity,
    /// How far its transform has been moved since then.
    written: Vector,
}

impl Platform {
    pub(super) fn read(world: &World, entity: Entity) -> Option<Self> {
        world.get(entity).filter(|&&kind: &&Body| kind == Body::Kinematic)?;
        let transform =
            world.world_transform_of::<Transform>(entity).filter(|it| it.check().is_ok())?;
        let coming = world.get::<Velocity>(entity).filter(|it| it.check().is_ok());
        Some(Self {
            position: to_rapier(transform.position),
            coming: coming.copied().unwrap_or_default(),
            past: Velocity::default(),
            written: Vector::ZERO,
        })
    }

    /// A step can change this without a write to any component.
    pub(super) fn read_last_step(&mut self, solver: Option<&Solver>, entity: Entity) {
        let body = solver.and_then(|it| it.body(entity));
        self.written = body.map_or(Vector::ZERO, |body| self.position - body.translation());
        self.past = body.map_or_else(Velocity::default, |body| Velocity {
            linear: from_rapier(body.linvel()),
            angular: angular_from_rapier(body.angvel()),
        });
    }

    /// Of a point in world space, in the last step. So it does not matter whether the system that moves
    /// the platform runs before the character's or after it.
    pub(super) fn velocity_at(&self, point: Vector) -> Vector {
        let offset = from_rapier(point - self.position);
        to_rapier(self.past.linear + tangential(self.past.angular, offset))
    }

    /// The most that it can have gone along an axis since a character last saw it.
    pub(super) fn recent_travel(&self, axis: Vector, delta: f32) -> f32 {
        let [past, coming] = [self.past, self.coming].map(|it| to_rapier(it.linear) * delta);
        [past, self.written, coming].iter().map(|it| it.dot(axis).abs()).sum()
    }

    /// Where the next step takes a pose that is part of the platform.
    pub(super) fn after_step(&self, pose: Pose, delta: f32) -> Pose {
        if self.coming == Velocity::default() {
            return pose;
        }
        let origin = Pose::from_translation(self.position);
        advanced(&origin, self.coming, delta) * origin.inv_mul(&pose)
    }
}
