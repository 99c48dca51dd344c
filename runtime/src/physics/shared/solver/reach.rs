//! Chooses the fixed colliders that rapier has.
//!
//! Each body has a *reach*: a box around all that it could touch in the next step. After every step the
//! solver has each fixed collider that overlaps a reach. A reach has room to spare, so that most steps
//! look nothing up. Removing a collider makes rapier sort its contacts again, so that is done seldom.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::contacts::Doubts;
use super::dimension::{angular_from_rapier, magnitude};
use super::rapier::dynamics::RigidBody;
use super::rapier::geometry::{Aabb, Collider, ColliderHandle};
use super::rapier::math::{Pose, Vector};
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::pipeline::ActiveHooks;
use super::seams::InReach;
use super::tree::{Placed, Tree};
use super::{BodyRecord, Solver};

/// In metres: how far any body may go in one step unforeseen, as when a lever throws it.
const SURPRISE: f32 = 0.25;
/// In metres: the room that a new reach has to spare on every side.
const SPARE: f32 = 0.05;
/// A new reach also has room for this many steps at the body's velocity.
const STEPS_AHEAD: f32 = 4.0;
/// Once in this many steps every reach is made anew, and the colliders outside them are removed.
const RENEWAL_PERIOD: u64 = 16;

/// How large a body's colliders are together.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Size {
    /// How far they extend from the body's position.
    pub(super) radius: f32,
    /// The least half extent of any of them.
    thickness: f32,
    /// In the body's space.
    bounds: Aabb,
}

impl Size {
    pub(super) fn of<'a>(colliders: impl IntoIterator<Item = &'a Collider>) -> Self {
        let mut size =
            Self { radius: 0.0, thickness: f32::MAX, bounds: Aabb::from_points([Vector::ZERO]) };
        for collider in colliders {
            let (shape, pose) =
                (collider.shape(), collider.position_wrt_parent().expect("it has a body"));
            let sphere = shape.compute_bounding_sphere(pose);
            size.radius = size.radius.max(sphere.center().length() + sphere.radius());
            size.thickness = size.thickness.min(shape.ccd_thickness());
            size.bounds.merge(&shape.compute_aabb(pose));
        }
        size
    }

    /// How fast a body's spin moves its furthest point.
    pub(super) fn turning_speed(&self, body: &RigidBody) -> f32 {
        magnitude(angular_from_rapier(body.angvel())) * self.radius
    }

    /// The radius gives a box at less cost, and for all but a long body nearly as small a one.
    pub(super) fn bounds_at(&self, pose: &Pose) -> Aabb {
        if self.radius > 2.0 * self.thickness {
            self.bounds.transform_by(pose)
        } else {
            Aabb::from_half_extents(pose.translation, Vector::splat(self.radius))
        }
    }
}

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
        let (metre, parameters) =
            (self.records.config.units_per_metre, &self.world.integration_parameters);
        let travels: Vec<_> = self.records.bodies.values().map(|it| self.travel(it)).collect();
        // A light body that a heavy one strikes leaves at up to twice that one's speed.
        let if_struck = travels.iter().fold(SURPRISE * metre, |most, it| most.max(2.0 * it));
        let is_renewal = self.records.steps.is_multiple_of(RENEWAL_PERIOD);

        let (mut found, mut colliders) = (Vec::new(), Vec::new());
        for (record, travel) in self.records.bodies.values_mut().zip(travels) {
            let body = &self.world.bodies[record.handle];
            // rapier itself lets a body go half its thickness into a wall, and then pushes it out.
            let margin = travel.max(if_struck - record.size.thickness / 2.0);
            let needed = record
                .size
                .bounds_at(body.position())
                .loosened(margin + parameters.prediction_distance());
            if is_renewal || !record.reach.contains(&needed) {
                let ahead = (body.linvel() * parameters.dt).clamp_length_max(travel) * STEPS_AHEAD;
                record.reach = needed.merged(&needed.translated(ahead)).loosened(SPARE * metre);
                colliders.clear();
                colliders.extend(fixed.overlapping(record.reach));
                let width = 2.0 * record.size.thickness;
                let in_reach = InReach { colliders: &colliders, reach: record.reach, width, metre };
                found.extend(colliders.iter().map(|&it| (it, in_reach.may_have_seam(it))));
            }
        }
        if is_renewal {
            let in_reach: FxHashSet<_> = found.iter().map(|(it, _)| it.entity).collect();
            let colliders = self.records.colliders.iter();
            let far = colliders.filter(|(entity, it)| {
                it.spec.moving_body().is_none() && !in_reach.contains(entity)
            });
            for entity in far.map(|(&entity, _)| entity).collect::<Vec<_>>() {
                self.remove_collider(entity, doubts);
            }
        }
        self.take_up(found);
    }

    /// Adds the fixed colliders that the solver lacks. Each comes with whether it may have a seam.
    fn take_up(&mut self, mut found: Vec<(&Placed, bool)>) {
        const SEAMS: ActiveHooks = ActiveHooks::MODIFY_SOLVER_CONTACTS;
        found.retain(|&(placed, has_seam)| {
            let hooks = |handle: ColliderHandle| self.world.colliders[handle].active_hooks();
            self.collider_handle(placed.entity)
                .is_none_or(|it| has_seam && !hooks(it).contains(SEAMS))
        });
        found.sort_unstable_by_key(|&(placed, has_seam)| (placed.entity, !has_seam));
        found.dedup_by_key(|(placed, _)| placed.entity);
        for (placed, has_seam) in found {
            let known = self.collider_handle(placed.entity);
            let handle = known.unwrap_or_else(|| self.set_collider(placed.clone()));
            if has_seam {
                let collider = &mut self.world.colliders[handle];
                collider.set_active_hooks(collider.active_hooks() | SEAMS);
            }
        }
    }

    /// For the bounds of a fixed collider that the game has added or moved, and that may make a seam.
    pub(super) fn renew_reaches_in(&mut self, bounds: &Aabb) {
        for record in self.records.bodies.values_mut().filter(|it| it.reach.intersects(bounds)) {
            record.reach = Aabb::new_invalid();
        }
    }

    /// How far any point of a body will go in this step, if nothing touches it.
    fn travel(&self, record: &BodyRecord) -> f32 {
        let (body, parameters) =
            (&self.world.bodies[record.handle], &self.world.integration_parameters);
        if body.is_sleeping() {
            return 0.0;
        }
        let turning = record.size.turning_speed(body);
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
