//! Makes rapier's world agree with the components.

use super::super::{Body, Impulse, Mass};
use super::contacts::Doubts;
use super::convert::{pose_of, to_rapier};
use super::dimension::{self, angular_to_rapier};
use super::rapier::dynamics::{
    CoefficientCombineRule, MassProperties, RigidBody, RigidBodyBuilder, RigidBodyType,
};
use super::rapier::geometry::{
    Aabb, ActiveCollisionTypes, ColliderBuilder, ColliderHandle, Group, InteractionGroups,
    InteractionTestMode,
};
use super::rapier::pipeline::{ActiveEvents, ActiveHooks};
use super::reach::Size;
use super::spec::{BodySettings, BodySpec, ColliderSpec, JointEnd, JointSpec};
use super::tree::Placed;
use super::{BodyRecord, ColliderRecord, JointRecord, Solver};
use crate::ecs::Entity;

/// How the components differ from the solver. Each list is in the order of its entities, and `None`
/// stands for a removal.
#[derive(Default)]
pub(in super::super) struct Changes {
    pub(in super::super) bodies: Vec<(Entity, Option<BodySpec>)>,
    pub(in super::super) colliders: Vec<(Entity, Option<Placed>)>,
    pub(in super::super) joints: Vec<(Entity, Option<JointSpec>)>,
    pub(in super::super) impulses: Vec<(Entity, Impulse)>,
}

impl Changes {
    pub(in super::super) fn is_empty(&self) -> bool {
        self.bodies.is_empty()
            && self.colliders.is_empty()
            && self.joints.is_empty()
            && self.impulses.is_empty()
    }
}

impl Solver {
    /// A body's joints and colliders are removed before it is, and added after it.
    pub(super) fn apply(&mut self, changes: Changes, doubts: &mut Doubts) {
        let mut to_weigh = Vec::new();
        for &(entity, spec) in &changes.joints {
            if self.joint_spec(entity).map(|old| old.ends) != spec.map(|new| new.ends) {
                self.remove_joint(entity);
            }
        }
        for (entity, placed) in &changes.colliders {
            let Some(old) = self.collider_spec(*entity) else { continue };
            to_weigh.extend(old.moving_body());
            if !placed.as_ref().is_some_and(|new| has_only_moved(old, &new.spec)) {
                self.remove_collider(*entity, doubts);
            }
        }
        for (entity, spec) in changes.bodies {
            if self.body_spec(entity).map(|old| old.settings) != spec.map(|new| new.settings) {
                to_weigh.push(entity);
            }
            match spec {
                Some(spec) => self.set_body(entity, spec),
                None => self.remove_body(entity),
            }
        }
        for placed in changes.colliders.into_iter().filter_map(|change| change.1) {
            match placed.spec.moving_body() {
                Some(body) => to_weigh.push(body),
                None if placed.spec.is_sensor => {}
                None => {
                    self.wake_bodies_in(&placed.bounds);
                    self.renew_reaches_in(&placed.bounds);
                }
            }
            self.set_collider(placed);
        }
        for (entity, spec) in changes.joints {
            spec.inspect(|&spec| self.set_joint(entity, spec));
        }
        to_weigh.sort_unstable();
        to_weigh.dedup();
        for entity in to_weigh {
            self.weigh(entity);
        }
        changes.impulses.into_iter().for_each(|(entity, impulse)| self.strike(entity, impulse));
        self.finish_teleports();
    }

    fn set_body(&mut self, entity: Entity, spec: BodySpec) {
        let old = self.body_spec(entity).copied();
        let record = self.records.bodies.entry(entity).or_insert_with(|| {
            let body = RigidBodyBuilder::new(body_type(spec.settings.kind))
                .allow_fast_rotation(true)
                .user_data(entity.to_bits().into());
            let handle = self.world.insert_body(body);
            BodyRecord {
                handle,
                spec,
                size: Size::of([]),
                reach: Aabb::new_invalid(),
                is_asleep: false,
            }
        });
        record.spec = spec;
        let body = &mut self.world.bodies[record.handle];
        body.wake_up(true);
        let is_same_kind = old.is_some_and(|old| old.settings.kind == spec.settings.kind);
        let old = old.filter(|_| is_same_kind);

        if old.is_none_or(|old| old.settings != spec.settings) {
            apply_settings(body, &spec.settings);
        }
        let place = |it: &BodySpec| (it.transform.position, it.transform.rotation);
        if old.is_none_or(|old| place(&old) != place(&spec)) {
            // A kinematic body gets there during the step, unless it has been given to another parent.
            if body.is_kinematic() && old.is_some_and(|old| old.parent == spec.parent) {
                body.set_next_kinematic_position(pose_of(&spec.transform));
            } else {
                body.set_position(pose_of(&spec.transform), true);
            }
        }
        if let Some(velocity) = spec.velocity {
            body.set_linvel(to_rapier(velocity.linear), true);
            body.set_angvel(angular_to_rapier(velocity.angular), true);
        }
        body.reset_forces(true);
        body.reset_torques(true);
        body.add_force(to_rapier(spec.force.linear), true);
        body.add_torque(angular_to_rapier(spec.force.angular), true);
    }

    fn remove_body(&mut self, entity: Entity) {
        if let Some(record) = self.records.bodies.swap_remove(&entity) {
            self.world.remove_body(record.handle);
        }
    }

    /// Gives a body its mass and its size. rapier's colliders weigh nothing, so that `Mass` can be the whole.
    fn weigh(&mut self, entity: Entity) {
        let Some(record) = self.records.bodies.get_mut(&entity) else { return };
        let body = &mut self.world.bodies[record.handle];
        let mut total = MassProperties::default();
        let colliders = body.colliders().iter().map(|&handle| &self.world.colliders[handle]);
        record.size = Size::of(colliders.clone());
        for collider in colliders.filter(|it| !it.is_sensor()) {
            let pose = collider.position_wrt_parent().expect("it has this body");
            let density = self.records.colliders[&Self::entity_of(collider)].spec.material.density;
            total += collider.shape().mass_properties(density).transform_by(pose);
        }
        let mut mass = record.spec.settings.mass;
        if total.mass() == 0.0 {
            let radius = record.size.radius.max(0.5 * self.records.config.units_per_metre);
            (total, mass) = (MassProperties::from_ball(1.0, radius), mass.or(Some(Mass(1.0))));
        }
        mass.inspect(|mass| total.set_mass(mass.0, true));
        body.set_additional_mass_properties(total, true);
        // An impulse needs the mass before the step begins.
        body.recompute_mass_properties_from_colliders(&self.world.colliders);
    }

    fn strike(&mut self, entity: Entity, impulse: Impulse) {
        if let Some(record) = self.records.bodies.get(&entity) {
            let body = &mut self.world.bodies[record.handle];
            body.apply_impulse(to_rapier(impulse.linear), true);
            body.apply_torque_impulse(angular_to_rapier(impulse.angular), true);
        }
    }

    /// Adds a collider, or moves one that the solver has.
    pub(super) fn set_collider(
        &mut self,
        Placed { entity, spec, shape, pose, .. }: Placed,
    ) -> ColliderHandle {
        let body = spec.moving_body().map(|body| self.records.bodies[&body].handle);
        if let Some(record) = self.records.colliders.get_mut(&entity) {
            let collider = &mut self.world.colliders[record.handle];
            if body.is_some() {
                collider.set_position_wrt_parent(pose);
            } else {
                collider.set_position(pose);
            }
            record.spec = spec;
            // rapier reuses a contact while its colliders keep their distance, as through a shift of the
            // origin. But it keeps a fixed collider's end of that in world space.
            self.world.integration_parameters.contact_recycling = false;
            return record.handle;
        }
        let [member_of, collides_with] =
            [spec.layers.member_of, spec.layers.collides_with].map(Group::from_bits_retain);
        let has_fixed_body = spec.owner.is_some() && body.is_none();
        let collider = ColliderBuilder::new(shape)
            .position(pose)
            .user_data(entity.to_bits().into())
            .sensor(spec.is_sensor)
            .density(0.0)
            .friction(spec.material.friction)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution(spec.material.restitution)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .collision_groups(InteractionGroups::new(
                member_of,
                collides_with,
                InteractionTestMode::And,
            ))
            .active_collision_types(ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED)
            .active_events(ActiveEvents::COLLISION_EVENTS)
            .active_hooks(if has_fixed_body {
                ActiveHooks::FILTER_CONTACT_PAIRS
            } else {
                ActiveHooks::empty()
            });
        let handle = self.world.insert_collider(collider, body);
        self.records.colliders.insert(entity, ColliderRecord { handle, spec });
        handle
    }

    pub(super) fn remove_collider(&mut self, entity: Entity, doubts: &mut Doubts) {
        if let Some(record) = self.records.colliders.swap_remove(&entity) {
            doubts.add_contacts_of(self, entity, record.handle);
            self.world.remove_collider(record.handle);
        }
    }

    /// Adds a joint, or changes one whose ends are the same.
    fn set_joint(&mut self, entity: Entity, spec: JointSpec) {
        if let Some(record) = self.records.joints.get_mut(&entity) {
            record.spec = spec;
            let joint = self.world.impulse_joints.get_mut(record.handle, true);
            joint.expect("it is recorded").data = spec.joint.to_rapier();
            return;
        }
        let mut anchor = None;
        let [other, own] = spec.ends.map(|end| match end {
            JointEnd::Moving(body) => self.records.bodies[&body].handle,
            JointEnd::Fixed(_, at) => {
                *anchor.insert(self.world.insert_body(RigidBodyBuilder::fixed().pose(pose_of(&at))))
            }
        });
        let handle = self.world.insert_impulse_joint(other, own, spec.joint.to_rapier());
        self.records.joints.insert(entity, JointRecord { handle, spec, anchor });
    }

    fn remove_joint(&mut self, entity: Entity) {
        if let Some(record) = self.records.joints.swap_remove(&entity) {
            self.world.remove_impulse_joint(record.handle);
            record.anchor.inspect(|&anchor| drop(self.world.remove_body(anchor)));
        }
    }
}

fn has_only_moved(old: &ColliderSpec, new: &ColliderSpec) -> bool {
    old.has_same_shape(new) && *old == ColliderSpec { transform: old.transform, ..new.clone() }
}

fn body_type(kind: Body) -> RigidBodyType {
    match kind {
        Body::Dynamic => RigidBodyType::Dynamic,
        Body::Kinematic => RigidBodyType::KinematicPositionBased,
        Body::Fixed => RigidBodyType::Fixed,
    }
}

fn apply_settings(body: &mut RigidBody, settings: &BodySettings) {
    let axes = dimension::locked_axes(settings.locks.position, settings.locks.rotation);
    body.set_locked_axes(
        axes.into_iter().filter_map(|(axis, is_locked)| is_locked.then_some(axis)).collect(),
        true,
    );
    body.set_body_type(body_type(settings.kind), true);
    body.set_linear_damping(settings.damping.linear);
    body.set_angular_damping(settings.damping.angular);
    body.set_gravity_scale(settings.gravity_scale.0, true);
    body.enable_ccd(settings.is_bullet);
}
