//! Keeps a body from colliding with a fixed body that it is joined to.
//!
//! rapier does that itself for two bodies that it has. But a fixed collider belongs to none of its bodies.

use rustc_hash::FxHashSet;

use super::rapier::geometry::SolverFlags;
use super::rapier::pipeline::{PairFilterContext, PhysicsHooks};
use super::spec::JointEnd;
use super::{Records, Solver};
use crate::ecs::Entity;

pub(super) struct JointFilter<'a> {
    records: &'a Records,
    /// The bodies of each joint that has a fixed end, and whose bodies do not collide.
    apart: FxHashSet<[Entity; 2]>,
}

impl<'a> JointFilter<'a> {
    pub(super) fn new(records: &'a Records) -> Self {
        let joints =
            records.joints.values().filter(|it| it.anchor.is_some() && !it.spec.joint.collides);
        Self { records, apart: joints.map(|it| it.spec.ends.map(JointEnd::entity)).collect() }
    }
}

impl PhysicsHooks for JointFilter<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let is_apart = !self.apart.is_empty() && {
            let [first, second] = [pair.collider1, pair.collider2]
                .map(|handle| self.records.body_of(Solver::entity_of(&pair.colliders[handle])));
            self.apart.contains(&[first, second]) || self.apart.contains(&[second, first])
        };
        (!is_apart).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}
