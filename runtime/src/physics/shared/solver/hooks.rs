//! Tells rapier which contacts with fixed colliders to leave out.
//!
//! Those are the ghost contacts at a seam, and the contacts with a fixed body that a body is joined to.
//! rapier does the latter itself for two bodies that it has, but a fixed collider belongs to none of them.

use rustc_hash::FxHashSet;

use super::rapier::geometry::SolverFlags;
use super::rapier::pipeline::{ContactModificationContext, PairFilterContext, PhysicsHooks};
use super::seams::FixedPair;
use super::spec::JointEnd;
use super::tree::{Placed, Tree};
use super::{Records, Solver};
use crate::ecs::Entity;

pub(super) struct Hooks<'a> {
    records: &'a Records,
    fixed: &'a Tree,
    /// The bodies of each joint that has a fixed end, and whose bodies do not collide.
    apart: FxHashSet<[Entity; 2]>,
}

impl<'a> Hooks<'a> {
    pub(super) fn new(records: &'a Records, fixed: &'a Tree) -> Self {
        let joints =
            records.joints.values().filter(|it| it.anchor.is_some() && !it.spec.joint.collides);
        let apart = joints.map(|it| it.spec.ends.map(JointEnd::entity)).collect();
        Self { records, fixed, apart }
    }

    fn are_apart(&self, colliders: [Entity; 2]) -> bool {
        !self.apart.is_empty() && {
            let [first, second] = colliders.map(|collider| self.records.body_of(collider));
            self.apart.contains(&[first, second]) || self.apart.contains(&[second, first])
        }
    }
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let colliders =
            [pair.collider1, pair.collider2].map(|it| Solver::entity_of(&pair.colliders[it]));
        (!self.are_apart(colliders)).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext<'_>) {
        let colliders = [pair.collider1, pair.collider2].map(|it| &pair.colliders[it]);
        let fixed_side = usize::from(pair.rigid_body1.is_some());
        let moving = Solver::entity_of(colliders[1 - fixed_side]);
        let stops_it = |neighbour: &Placed| {
            !neighbour.spec.is_sensor
                && self.records.colliders.contains_key(&neighbour.entity)
                && neighbour.spec.layers.meets(self.records.colliders[&moving].spec.layers)
                && !self.are_apart([moving, neighbour.entity])
        };
        let metre = self.records.config.units_per_metre;
        if let Some(found) = pair.rigid_mut().filter(|it| !it.solver_contacts.is_empty()) {
            FixedPair { colliders, fixed_side, metre }.mend(found, self.fixed, stops_it);
        }
    }
}
