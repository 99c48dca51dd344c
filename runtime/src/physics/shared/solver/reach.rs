//! Chooses the fixed colliders that rapier has.
//!
//! Each body has a *reach*: a box around all that it could touch in the next step. After every step the
//! solver has each fixed collider that overlaps a reach. A reach has room to spare, so that most steps
//! look nothing up. Removing a collider makes rapier sort its contacts again, so that is done seldom.

use rustc_hash::FxHashSet;

use super::contacts::Doubts;
use super::dimension::{angular_from_rapier, magnitude};
use super::rapier::geometry::Aabb;
use super::rapier::math;
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::tree::{Placed, Tree};
use super::{BodyRecord, Solver};

/// In metres: how much further than expected a body may go in one step, as when a lever throws it.
const SURPRISE: f32 = 0.25;
/// In metres: the room that a new reach has to spare.
const SPARE: f32 = 0.25;
/// Once in this many steps every reach is made anew, and the colliders outside them are removed.
const RENEWAL_PERIOD: u64 = 32;

impl Solver {
    /// The fixed colliders that are in reach, and that the solver lacks. One may come several times.
    pub(in super::super) fn missing<'a>(
        &self,
        fixed: &'a Tree,
    ) -> impl Iterator<Item = &'a Placed> {
        let in_reach =
            self.records.bodies.values().flat_map(|record| fixed.overlapping(record.reach));
        in_reach.filter(|it| !self.records.colliders.contains_key(&it.entity))
    }

    pub(super) fn extend_reach(&mut self, fixed: &Tree, doubts: &mut Doubts) {
        let metre = self.records.config.units_per_metre;
        let longest =
            self.records.bodies.values().map(|record| self.travel(record)).fold(0.0, f32::max);
        // A light body that a heavy one strikes leaves at up to twice that one's speed.
        let margin = 2.0 * longest + SURPRISE * metre;
        let is_renewal = self.records.steps.is_multiple_of(RENEWAL_PERIOD);

        let mut found = Vec::new();
        for record in self.records.bodies.values_mut() {
            let body = &self.world.bodies[record.handle];
            let needed = Aabb::from_half_extents(
                body.translation(),
                math::Vector::splat(record.radius + margin),
            );
            if is_renewal || !record.reach.contains(&needed) {
                record.reach = needed.loosened(SPARE * metre + longest);
                found.extend(fixed.overlapping(record.reach));
            }
        }
        if is_renewal {
            let in_reach: FxHashSet<_> = found.iter().map(|it| it.entity).collect();
            let colliders = self.records.colliders.iter();
            let far = colliders.filter(|(entity, it)| {
                it.spec.moving_body().is_none() && !in_reach.contains(entity)
            });
            for entity in far.map(|(&entity, _)| entity).collect::<Vec<_>>() {
                self.remove_collider(entity, doubts);
            }
        }
        found.retain(|it| !self.records.colliders.contains_key(&it.entity));
        found.sort_unstable_by_key(|it| it.entity);
        found.dedup_by_key(|it| it.entity);
        found.into_iter().for_each(|placed| self.set_collider(placed.clone()));
    }

    /// How far any point of a body will go in this step, if nothing touches it.
    fn travel(&self, record: &BodyRecord) -> f32 {
        let (body, parameters) =
            (&self.world.bodies[record.handle], &self.world.integration_parameters);
        if body.is_sleeping() {
            return 0.0;
        }
        let turning = magnitude(angular_from_rapier(body.angvel())) * record.radius;
        if body.is_kinematic() {
            return body.next_position().translation.distance(body.translation())
                + turning * parameters.dt;
        }
        let pushed = body.user_force() * body.mass_properties().effective_inv_mass;
        let velocity =
            body.linvel() + (self.world.gravity * body.gravity_scale() + pushed) * parameters.dt;
        (velocity.length() + turning).min(parameters.max_linear_velocity()) * parameters.dt
    }
}
