//! Specs: all that the components say of one body, collider or joint, checked and in one value.
//!
//! A spec depends only on the world's present state. Each `read` gives `None` for an entity that has no
//! such thing, or that is dead, disabled or a display entity.

use std::iter;

use serde::{Deserialize, Serialize};

use super::dimension::Transform;
use super::mistake::{Checked, Mistake, Problem};
use super::shape::Scale;
use super::{
    Body, Bullet, Collider, Damping, Force, GravityScale, Impulse, Joint, Layers, Locks, Mass,
    Material, Sensor, Velocity,
};
use crate::ecs::{Component, Disabled, Entity, World};
use crate::game::transform::Compose;

fn is_enabled(world: &World, entity: Entity) -> bool {
    !entity.is_display() && world.get::<Disabled>(entity).is_none()
}

fn checked<C: Component + Checked + Copy>(
    world: &World,
    entity: Entity,
) -> Result<Option<C>, Mistake> {
    let Some(&value) = world.get::<C>(entity) else { return Ok(None) };
    value.check().map(|()| Some(value)).map_err(|problem| problem.in_component::<C>(entity))
}

fn world_transform(world: &World, entity: Entity) -> Result<Option<Transform>, Mistake> {
    let Some(transform) = world.world_transform_of::<Transform>(entity) else { return Ok(None) };
    let Err(problem) = transform.check() else { return Ok(Some(transform)) };
    // The fault may be an ancestor's.
    lineage(world, entity).try_for_each(|it| checked::<Transform>(world, it).map(drop))?;
    Err(problem.in_component::<Transform>(entity))
}

/// An entity, and then its ancestors.
fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    iter::once(entity).chain(world.hierarchy().ancestors(entity))
}

/// The body that a collider or a joint belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Owner {
    pub(super) entity: Entity,
    pub(super) kind: Body,
}

impl Owner {
    fn of(world: &World, entity: Entity) -> Option<Self> {
        lineage(world, entity).find_map(|entity| Some(Self { entity, kind: *world.get(entity)? }))
    }
}

/// A dynamic or a kinematic body.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct BodySpec {
    pub(super) parent: Option<Entity>,
    /// In world space.
    pub(super) transform: Transform,
    /// `None` if the game has removed the component.
    pub(super) velocity: Option<Velocity>,
    pub(super) force: Force,
    pub(super) settings: BodySettings,
}

/// The part of a [`BodySpec`] that seldom changes.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct BodySettings {
    pub(super) kind: Body,
    pub(super) mass: Option<Mass>,
    pub(super) damping: Damping,
    pub(super) gravity_scale: GravityScale,
    pub(super) locks: Locks,
    pub(super) is_bullet: bool,
}

impl BodySpec {
    pub(super) fn read(world: &World, entity: Entity) -> Result<Option<Self>, Mistake> {
        let moves = |kind: &&Body| **kind != Body::Fixed && is_enabled(world, entity);
        let Some(&kind) = world.get(entity).filter(moves) else { return Ok(None) };
        let Some(transform) = world_transform(world, entity)? else { return Ok(None) };
        Ok(Some(Self {
            parent: world.hierarchy().parent(entity),
            transform,
            velocity: checked(world, entity)?,
            force: checked(world, entity)?.unwrap_or_default(),
            settings: BodySettings {
                kind,
                mass: checked(world, entity)?,
                damping: checked(world, entity)?.unwrap_or_default(),
                gravity_scale: checked(world, entity)?.unwrap_or_default(),
                locks: world.get(entity).copied().unwrap_or_default(),
                is_bullet: world.get::<Bullet>(entity).is_some(),
            },
        }))
    }
}

/// The impulse that waits for a body, unless it is zero.
pub(super) fn read_impulse(world: &World, entity: Entity) -> Result<Option<Impulse>, Mistake> {
    let is_due = |impulse: &Impulse| {
        *impulse != Impulse::default()
            && world.get::<Body>(entity).is_some()
            && is_enabled(world, entity)
    };
    Ok(checked(world, entity)?.filter(is_due))
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ColliderSpec {
    pub(super) owner: Option<Owner>,
    /// In world space, unless [`relative_to_body`](Self::relative_to_body) has changed it.
    pub(super) transform: Transform,
    /// Its sizes are checked only as its shape is built.
    pub(super) collider: Collider,
    pub(super) material: Material,
    pub(super) layers: Layers,
    pub(super) is_sensor: bool,
}

impl ColliderSpec {
    /// A collider is also absent while its body is disabled, and while it is scaled to nothing.
    pub(super) fn read(world: &World, entity: Entity) -> Result<Option<Self>, Mistake> {
        let Some(collider) = world.get::<Collider>(entity) else { return Ok(None) };
        let owner = Owner::of(world, entity);
        if !(is_enabled(world, entity) && owner.is_none_or(|it| is_enabled(world, it.entity))) {
            return Ok(None);
        }
        let transform = world_transform(world, entity)?.filter(|it| !Scale::of(it).is_flat());
        let Some(transform) = transform else { return Ok(None) };
        Ok(Some(Self {
            owner,
            transform,
            collider: collider.clone(),
            material: checked(world, entity)?.unwrap_or_default(),
            layers: world.get(entity).copied().unwrap_or_default(),
            is_sensor: world.get::<Sensor>(entity).is_some(),
        }))
    }

    /// The entity of its body, unless that is fixed.
    pub(super) fn moving_body(&self) -> Option<Entity> {
        self.owner.filter(|owner| owner.kind != Body::Fixed).map(|owner| owner.entity)
    }

    /// The same with a transform that holds only the scale of `body`, and so stays as that moves.
    pub(super) fn relative_to_body(self, world: &World, entity: Entity, body: Entity) -> Self {
        let mut scaled = world.world_transform_of::<Transform>(body).unwrap_or_default();
        (scaled.position, scaled.rotation) = Default::default();
        let below = lineage(world, entity).take_while(|&it| it != body);
        let locals = below.filter_map(|it| world.get::<Transform>(it).copied());
        let local = locals.reduce(|inner, outer| Compose::compose(&outer, &inner));
        Self { transform: local.map_or(scaled, |local| Compose::compose(&scaled, &local)), ..self }
    }

    pub(super) fn has_same_shape(&self, other: &Self) -> bool {
        self.collider == other.collider && Scale::of(&self.transform) == Scale::of(&other.transform)
    }
}

/// One of the two bodies of a joint.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum JointEnd {
    Moving(Entity),
    /// With its transform in world space.
    Fixed(Entity, Transform),
}

impl JointEnd {
    pub(super) fn entity(self) -> Entity {
        let (Self::Moving(entity) | Self::Fixed(entity, _)) = self;
        entity
    }

    /// The end at a body, and that body's scale.
    fn read(
        world: &World,
        Owner { entity, kind }: Owner,
    ) -> Result<Option<(Self, Scale)>, Mistake> {
        let transform = world_transform(world, entity)?.filter(|_| is_enabled(world, entity));
        Ok(transform.map(|it| {
            (
                if kind == Body::Fixed { Self::Fixed(entity, it) } else { Self::Moving(entity) },
                Scale::of(&it),
            )
        }))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct JointSpec {
    /// The other body, and then the joint's own.
    pub(super) ends: [JointEnd; 2],
    /// With the scales of the bodies applied to its anchors.
    pub(super) joint: Joint,
}

impl JointSpec {
    pub(super) fn moving_bodies(&self) -> impl Iterator<Item = Entity> {
        self.ends.into_iter().filter(|end| matches!(end, JointEnd::Moving(_))).map(JointEnd::entity)
    }

    /// A joint is also absent while one of its bodies is, and if both are fixed.
    pub(super) fn read(world: &World, entity: Entity) -> Result<Option<Self>, Mistake> {
        let joint = checked::<Joint>(world, entity)?.filter(|_| is_enabled(world, entity));
        let Some(mut joint) = joint else { return Ok(None) };
        let bodies = joined_bodies(world, entity, joint.other);
        let Some((own, other)) = bodies.map_err(|it| it.in_component::<Joint>(entity))? else {
            return Ok(None);
        };
        let ends = JointEnd::read(world, own)?.zip(JointEnd::read(world, other)?);
        let ends = ends.filter(|_| (own.kind, other.kind) != (Body::Fixed, Body::Fixed));
        Ok(ends.map(|((own, scale), (other, other_scale))| {
            joint.anchor *= scale.0;
            joint.other_anchor *= other_scale.0;
            Self { ends: [other, own], joint }
        }))
    }
}

/// A joint's own body and the other. `None` if the other is dead, or was a parent and is no longer.
fn joined_bodies(
    world: &World,
    joint: Entity,
    other: Option<Entity>,
) -> Result<Option<(Owner, Owner)>, Problem> {
    let own = Owner::of(world, joint).ok_or_else(|| {
        Problem::new("has no body to hold; give that entity or an ancestor a `Body`")
    })?;
    let Some(named) =
        other.or(world.hierarchy().parent(own.entity)).filter(|&it| world.contains(it))
    else {
        return Ok(None);
    };
    match Owner::of(world, named).filter(|body| other.is_none() || body.entity == named) {
        Some(body) if body != own => Ok(Some((own, body))),
        Some(_) => Err(Problem::new("joins a body to itself")),
        None => Err(Problem::new(format!(
            "leads to entity {named:?}, which has no `Body`; give that one, such as `Body::Fixed`"
        ))),
    }
}
