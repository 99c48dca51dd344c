//! Wakes the bodies that rapier would wrongly leave asleep, or put to sleep.

use super::super::Motor;
use super::Solver;
use super::rapier::dynamics::RigidBody;
use super::rapier::geometry::{Aabb, ContactPair};
use super::rapier::parry::bounding_volume::BoundingVolume;

/// In metres a second: a body that touches nothing is at rest only if no point of it is faster.
const AT_REST: f32 = 0.001;

impl Solver {
    /// rapier puts a body to sleep that has been slower than a tenth of a metre a second for a while. That is
    /// right only where friction is about to stop it: not for one that drifts, or that a motor drives.
    pub(super) fn keep_slow_bodies_awake(&mut self) {
        let at_rest = AT_REST * self.records.config.units_per_metre;
        for record in self.records.bodies.values() {
            let body = &self.world.bodies[record.handle];
            if body.is_sleeping() || body.activation().time_since_can_sleep == 0.0 {
                continue;
            }
            let turning = record.size.turning_speed(body);
            if body.linvel().length() + turning > at_rest && !self.touches_anything(body) {
                self.world.bodies[record.handle].wake_up(true);
            }
        }
        for joint in self.records.joints.values() {
            if matches!(joint.spec.joint.motor, Some(Motor::Velocity { target, .. }) if target != 0.0)
            {
                for body in joint.spec.moving_bodies() {
                    self.world.bodies[self.records.bodies[&body].handle].wake_up(true);
                }
            }
        }
    }

    fn touches_anything(&self, body: &RigidBody) -> bool {
        let pairs = |&collider| self.world.narrow_phase.contact_pairs_with(collider);
        body.colliders().iter().flat_map(pairs).any(ContactPair::has_any_active_contact)
    }

    /// For the bounds of a fixed collider that the game has added or moved.
    pub(super) fn wake_bodies_in(&mut self, bounds: &Aabb) {
        for record in self.records.bodies.values() {
            let body = &self.world.bodies[record.handle];
            if body.is_sleeping() && record.size.bounds_at(body.position()).intersects(bounds) {
                self.world.bodies[record.handle].wake_up(true);
            }
        }
    }
}
