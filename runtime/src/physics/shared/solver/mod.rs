//! rapier's world, as a part of the simulation.

mod apply;
mod contacts;
mod hooks;
mod jumps;
mod motion;
mod reach;
mod seams;
mod sleep;
mod state;
mod stored;

use std::fmt;

pub(super) use apply::Changes;
pub(super) use motion::{Moved, advanced};
use serde::{Deserialize, Serialize};

use self::contacts::Doubts;
use self::hooks::Hooks;
use self::reach::Size;
use super::mistake::Mistakes;
use super::rapier::dynamics::{ImpulseJointHandle, RigidBody, RigidBodyHandle};
use super::rapier::geometry::{self, Aabb, ColliderHandle};
use super::rapier::pipeline::PhysicsWorld;
use super::spec::{BodySpec, ColliderSpec, JointSpec};
use super::tree::Tree;
use super::{
    ContactEnded, ContactStarted, PhysicsConfig, convert, dimension, mistake, rapier, spec, tree,
};
use crate::base::collections::IndexMap;
use crate::base::stamp::Stamp;
use crate::ecs::Entity;

/// A singleton that holds rapier's world as the last step left it. Take it by `&`, to read what no
/// component says. To change a body, write its components.
///
/// It has every dynamic and kinematic body, and of the fixed colliders only those near such a body. So
/// cast rays with [`Colliders`](super::Colliders).
pub struct Solver {
    world: PhysicsWorld,
    records: Records,
    /// The pairs of colliders that the game has been told are touching, each with its two bodies.
    touching: IndexMap<[Entity; 2], [Entity; 2]>,
    /// A clone and a loaded one get a new identity, which tells the step to compare everything.
    identity: Stamp,
}

/// What the solver knows beside rapier's world.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Records {
    bodies: IndexMap<Entity, BodyRecord>,
    colliders: IndexMap<Entity, ColliderRecord>,
    joints: IndexMap<Entity, JointRecord>,
    /// The kinematic bodies that have been teleported since the last step.
    teleported: Vec<Entity>,
    config: PhysicsConfig,
    steps: u64,
}

impl Records {
    /// The entity of a collider's body, or its own if it has none.
    fn body_of(&self, collider: Entity) -> Entity {
        self.colliders[&collider].spec.owner.map_or(collider, |owner| owner.entity)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct BodyRecord {
    handle: RigidBodyHandle,
    /// As the components were after the last step.
    spec: BodySpec,
    size: Size,
    /// The solver has every fixed collider that overlaps this.
    reach: Aabb,
    /// Whether it was asleep after the last step.
    is_asleep: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct ColliderRecord {
    handle: ColliderHandle,
    spec: ColliderSpec,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct JointRecord {
    handle: ImpulseJointHandle,
    spec: JointSpec,
    /// The body without colliders that stands for a fixed end.
    anchor: Option<RigidBodyHandle>,
}

/// What one step has done.
pub(super) struct Stepped {
    pub(super) moved: Vec<Moved>,
    pub(super) started: Vec<ContactStarted>,
    pub(super) ended: Vec<ContactEnded>,
}

impl Solver {
    /// rapier's own world. [`entity`](Self::entity) tells whose its bodies and colliders are.
    pub fn rapier(&self) -> &PhysicsWorld {
        &self.world
    }

    /// rapier's body for a dynamic or a kinematic one, which tells its mass and whether it sleeps.
    pub fn body(&self, entity: Entity) -> Option<&RigidBody> {
        self.world.bodies.get(self.records.bodies.get(&entity)?.handle)
    }

    /// The handle of an entity's collider in rapier's world.
    pub fn collider_handle(&self, entity: Entity) -> Option<ColliderHandle> {
        Some(self.records.colliders.get(&entity)?.handle)
    }

    /// The handle of an entity's joint in rapier's world.
    pub fn joint_handle(&self, entity: Entity) -> Option<ImpulseJointHandle> {
        Some(self.records.joints.get(&entity)?.handle)
    }

    /// The entity that the `user_data` of one of rapier's bodies or colliders stands for.
    pub fn entity(user_data: u128) -> Option<Entity> {
        Entity::from_bits(user_data.try_into().ok()?)
    }

    fn entity_of(collider: &geometry::Collider) -> Entity {
        Self::entity(collider.user_data).expect("every collider is an entity's")
    }

    pub(super) fn identity(&self) -> Stamp {
        self.identity
    }

    /// Those whose body or collider it has, but for the fixed colliders that are the same in `fixed`.
    pub(super) fn entities_beyond(&self, fixed: &Tree) -> impl Iterator<Item = Entity> {
        let colliders = self.records.colliders.iter().filter(|&(&entity, record)| {
            fixed.get(entity).is_none_or(|placed| placed.spec != record.spec)
        });
        self.records.bodies.keys().chain(colliders.map(|(entity, _)| entity)).copied()
    }

    pub(super) fn joint_entities(&self) -> impl Iterator<Item = Entity> {
        self.records.joints.keys().copied()
    }

    pub(super) fn body_spec(&self, entity: Entity) -> Option<&BodySpec> {
        Some(&self.records.bodies.get(&entity)?.spec)
    }

    pub(super) fn collider_spec(&self, entity: Entity) -> Option<&ColliderSpec> {
        Some(&self.records.colliders.get(&entity)?.spec)
    }

    pub(super) fn joint_spec(&self, entity: Entity) -> Option<&JointSpec> {
        Some(&self.records.joints.get(&entity)?.spec)
    }

    /// Whether a step without changes would do nothing.
    pub(super) fn is_at_rest(&self, config: &PhysicsConfig) -> bool {
        let is_configured = self.records.bodies.is_empty() || self.records.config == *config;
        is_configured
            && self.world.islands.num_active_bodies() == 0
            && self.records.teleported.is_empty()
            && !self.has_only_contacts()
    }

    pub(super) fn step(
        &mut self,
        changes: Changes,
        fixed: &Tree,
        config: &PhysicsConfig,
        delta: f32,
        mistakes: &mut Mistakes,
    ) -> Stepped {
        let mut doubts = Doubts::before_step(self);
        self.configure(config, delta);
        self.apply(changes, &mut doubts);
        self.keep_slow_bodies_awake();
        self.drive_kinematic_bodies();
        self.extend_reach(fixed, &mut doubts);

        self.world.step_with_events(&Hooks::new(&self.records, fixed), &doubts);
        self.world.integration_parameters.contact_recycling = true;
        self.records.steps += 1;
        self.report_overflows(mistakes);

        let (started, ended) = self.update_contacts(doubts);
        Stepped { moved: self.record_motion(), started, ended }
    }

    fn configure(&mut self, config: &PhysicsConfig, delta: f32) {
        let parameters = &mut self.world.integration_parameters;
        parameters.dt = delta;
        parameters.length_unit = config.units_per_metre;
        parameters.num_solver_iterations = config.substeps as usize;
        self.world.gravity = convert::to_rapier(config.gravity);
        if std::mem::replace(&mut self.records.config, *config) != *config {
            self.world.wake_up_all(true);
        }
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::ecs::Describe::describe(self).fmt(f)
    }
}
