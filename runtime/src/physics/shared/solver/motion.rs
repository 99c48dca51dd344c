//! Moves the kinematic bodies before a step, and tells afterwards where the bodies have got to.

use super::super::{Body, Velocity};
use super::Solver;
use super::convert::{from_rapier, to_rapier, with_pose};
use super::dimension::{Transform, angular_from_rapier, angular_to_rapier};
use super::mistake::{Mistake, Mistakes};
use super::rapier::math::{self, Pose};
use super::spec::BodySpec;
use crate::ecs::Entity;

/// A body whose components the step must write.
pub(in super::super) struct Moved {
    pub(in super::super) entity: Entity,
    /// In world space.
    pub(in super::super) transform: Transform,
    /// `None` for a kinematic body, and for one that has slept through the step.
    pub(in super::super) velocity: Option<Velocity>,
    pub(in super::super) is_kinematic: bool,
    pub(in super::super) has_parent: bool,
}

/// The velocity of a kinematic body, unless that is zero.
fn kinematic_velocity(spec: &BodySpec) -> Option<Velocity> {
    spec.velocity.filter(|&it| spec.settings.kind == Body::Kinematic && it != Velocity::default())
}

/// Where a velocity takes a body in `delta` seconds.
pub(in super::super) fn advanced(pose: &Pose, velocity: Velocity, delta: f32) -> Pose {
    let turn = math::rotation_from_angle(angular_to_rapier(velocity.angular * delta));
    let translation = pose.translation + to_rapier(velocity.linear * delta);
    Pose::from_parts(translation, (turn * pose.rotation).normalize())
}

impl Solver {
    pub(super) fn drive_kinematic_bodies(&mut self) {
        let delta = self.world.integration_parameters.dt;
        for record in self.records.bodies.values() {
            let Some(velocity) = kinematic_velocity(&record.spec) else { continue };
            let body = &mut self.world.bodies[record.handle];
            body.set_next_kinematic_position(advanced(body.next_position(), velocity, delta));
        }
    }

    /// rapier stops and disables a body whose numbers have overflowed. It goes on from where it was.
    pub(super) fn report_overflows(&mut self, mistakes: &mut Mistakes) {
        for handle in self.world.quarantine().bodies().to_vec() {
            let body = &mut self.world.bodies[handle];
            body.set_enabled(true);
            if let Some(entity) = Self::entity(body.user_data) {
                mistakes.add(Mistake(format!(
                    "the body of entity {entity:?} went beyond the range of numbers, and was stopped; \
                     give it more mass, or push it less hard"
                )));
            }
        }
    }

    /// Updates the records of the bodies that have moved, and returns those. It also returns each dynamic
    /// one that has a parent, since the parent may have moved.
    pub(super) fn record_motion(&mut self) -> Vec<Moved> {
        let mut moved = Vec::with_capacity(self.world.islands.num_active_bodies());
        for (&entity, record) in &mut self.records.bodies {
            let (body, spec) = (&self.world.bodies[record.handle], &mut record.spec);
            let was_asleep = std::mem::replace(&mut record.is_asleep, body.is_sleeping());
            let (is_kinematic, has_parent) = (body.is_kinematic(), spec.parent.is_some());
            let has_moved = if is_kinematic {
                kinematic_velocity(spec).is_some()
            } else {
                !(was_asleep && record.is_asleep)
            };
            let velocity = (has_moved && !is_kinematic).then(|| Velocity {
                linear: from_rapier(body.linvel()),
                angular: angular_from_rapier(body.angvel()),
            });
            if has_moved {
                spec.transform = with_pose(spec.transform, body.position());
                spec.velocity = spec.velocity.map(|old| velocity.unwrap_or(old));
            }
            if has_moved || (has_parent && !is_kinematic) {
                moved.push(Moved {
                    entity,
                    transform: spec.transform,
                    velocity,
                    is_kinematic,
                    has_parent,
                });
            }
        }
        moved
    }

    pub(in super::super) fn record_transform(&mut self, entity: Entity, transform: Transform) {
        self.records.bodies[&entity].spec.transform = transform;
    }
}
