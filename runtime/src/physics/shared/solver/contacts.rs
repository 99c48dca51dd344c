//! Turns rapier's contacts into events.
//!
//! rapier's own events only say which pairs to look at. Comparing those with the pairs that the game has
//! been told of hides whatever is not the game's business, such as a collider that is built again.

use std::sync::Mutex;

use super::super::{ContactEnded, ContactStarted};
use super::Solver;
use super::convert::from_rapier;
use super::dimension::Vector;
use super::rapier::dynamics::{RigidBodySet, SoftBodySet, SoftBodyTearEvent};
use super::rapier::geometry::{ColliderHandle, ColliderSet, CollisionEvent, ContactPair};
use super::rapier::pipeline::EventHandler;
use crate::ecs::Entity;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    /// rapier has seen it start. A fast body may have passed through within the step.
    Started,
    MayHaveEnded,
}

/// The pairs of colliders that may have begun or ceased to touch in this step.
pub(super) struct Doubts(Mutex<Vec<([Entity; 2], Reason)>>);

fn in_order([first, second]: [Entity; 2]) -> [Entity; 2] {
    [first.min(second), first.max(second)]
}

impl Doubts {
    pub(super) fn before_step(solver: &Solver) -> Self {
        let pairs =
            solver.has_only_contacts().then(|| solver.touching.keys()).into_iter().flatten();
        Self(Mutex::new(pairs.map(|&pair| (pair, Reason::MayHaveEnded)).collect()))
    }

    fn add(&self, pair: [Entity; 2], reason: Reason) {
        self.0.lock().expect("nothing panics with the lock").push((in_order(pair), reason));
    }

    /// For a collider that is about to be removed, after which rapier cannot say whose it was.
    pub(super) fn add_contacts_of(
        &mut self,
        solver: &Solver,
        entity: Entity,
        handle: ColliderHandle,
    ) {
        solver.partners(handle).for_each(|other| self.add([entity, other], Reason::MayHaveEnded));
    }
}

impl EventHandler for Doubts {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        let entities = [event.collider1(), event.collider2()]
            .map(|it| colliders.get(it).map(Solver::entity_of));
        if let [Some(first), Some(second)] = entities {
            self.add(
                [first, second],
                if event.started() { Reason::Started } else { Reason::MayHaveEnded },
            );
        }
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

impl Solver {
    /// The bodies that touch an entity's body, or else its collider, in order. As in [`ContactStarted`], a
    /// collider without a body stands for itself, and sensors count.
    pub fn touching(&self, entity: Entity) -> Vec<Entity> {
        let own = self.collider_handle(entity);
        let handles = self.body(entity).map_or(own.as_slice(), |body| body.colliders());
        let mut bodies = Vec::new();
        for &handle in handles {
            let collider = Self::entity_of(&self.world.colliders[handle]);
            let touches =
                |other: &Entity| self.touching.contains_key(&in_order([collider, *other]));
            bodies.extend(self.partners(handle).filter(touches).map(|it| self.records.body_of(it)));
        }
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Whether it has been loaded without rapier's world, and has not made that again yet.
    pub(super) fn has_only_contacts(&self) -> bool {
        self.records.colliders.is_empty() && !self.touching.is_empty()
    }

    /// The colliders that rapier has paired with one, whether they touch or are only near.
    fn partners(&self, handle: ColliderHandle) -> impl Iterator<Item = Entity> {
        let contacts = self
            .world
            .narrow_phase
            .contact_pairs_with(handle)
            .map(|it| [it.collider1, it.collider2]);
        let overlaps =
            self.world.narrow_phase.intersection_pairs_with(handle).map(|it| [it.0, it.1]);
        let others = contacts.chain(overlaps).flatten().filter(move |&other| other != handle);
        others.filter_map(|other| self.world.colliders.get(other).map(Self::entity_of))
    }

    pub(super) fn update_contacts(
        &mut self,
        doubts: Doubts,
    ) -> (Vec<ContactStarted>, Vec<ContactEnded>) {
        let mut doubts = doubts.0.into_inner().expect("nothing panics with the lock");
        doubts.sort_unstable();
        doubts.dedup_by_key(|doubt| doubt.0);
        let (mut started, mut ended) = (Vec::new(), Vec::new());
        for (colliders, reason) in doubts {
            let handles =
                self.collider_handle(colliders[0]).zip(self.collider_handle(colliders[1]));
            let touches = handles.is_some_and(|handles| self.touches(handles));
            if let Some(handles) = handles
                && (touches || reason == Reason::Started)
                && !self.touching.contains_key(&colliders)
            {
                let event = self.describe_contact(colliders, handles);
                self.touching.insert(colliders, event.bodies);
                started.push(event);
            }
            if !touches && let Some(bodies) = self.touching.swap_remove(&colliders) {
                ended.push(ContactEnded { colliders, bodies });
            }
        }
        (started, ended)
    }

    fn touches(&self, (first, second): (ColliderHandle, ColliderHandle)) -> bool {
        let pairs = &self.world.narrow_phase;
        pairs.contact_pair(first, second).is_some_and(ContactPair::has_any_active_contact)
            || pairs.intersection_pair(first, second) == Some(true)
    }

    fn describe_contact(
        &self,
        colliders: [Entity; 2],
        (first, second): (ColliderHandle, ColliderHandle),
    ) -> ContactStarted {
        let mut event = ContactStarted {
            colliders,
            bodies: colliders.map(|collider| self.records.body_of(collider)),
            is_sensor: [first, second].iter().any(|&it| self.world.colliders[it].is_sensor()),
            point: Vector::ZERO,
            normal: Vector::ZERO,
            impulse: 0.0,
        };
        if let Some(pair) = self.world.narrow_phase.contact_pair(first, second)
            && let Some((manifold, contact)) = pair.find_deepest_contact()
        {
            // A collider that bounces has left the point by now, so one without a body is the better guide.
            let [one, other] = [pair.collider1, pair.collider2].map(|it| &self.world.colliders[it]);
            let (guide, local) = if other.parent().is_none() {
                (other, contact.local_p2)
            } else {
                (one, contact.local_p1)
            };
            event.point = from_rapier(guide.position() * local);
            event.normal = from_rapier(manifold.data.normal)
                * if pair.collider1 == first { 1.0 } else { -1.0 };
            event.impulse = pair.total_impulse_magnitude();
        }
        event
    }
}
