//! How far each entity is drawn from its true place after a rollback.
//!
//! Before a restore, each entity's pose is noted. When the replay is back at that tick, the
//! difference from the corrected pose becomes the entity's *offset*. Each frame shrinks the offsets,
//! and adds them to the drawn transforms. An offset is relative to the entity's parent, as its
//! transform is, so children stay attached.

use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use super::compose::Compose;
use super::noted::NotedPoses;
use super::passes::NoInterpolation;
use super::transform_2d::Transform2d;
use super::types::LocalTransform;
use crate::ecs::entity::Entity;
use crate::ecs::world::World;

/// A transform whose position and rotation can be told apart.
pub(super) trait Pose: Compose + Copy + PartialEq {
    fn parts(&self) -> (Vec3, Quat);
    /// Turns it about its own position.
    fn turn(&mut self, rotation: Quat);
}

impl Pose for LocalTransform {
    fn parts(&self) -> (Vec3, Quat) {
        (self.position, self.rotation)
    }

    fn turn(&mut self, rotation: Quat) {
        self.rotation = rotation * self.rotation;
    }
}

impl Pose for Transform2d {
    fn parts(&self) -> (Vec3, Quat) {
        (self.position.extend(0.0), Quat::from_rotation_z(self.rotation))
    }

    fn turn(&mut self, rotation: Quat) {
        self.rotation += (rotation * Vec3::X).truncate().to_angle();
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub(super) seconds: f32,
    pub(super) max_distance: f32,
}

/// What takes an entity's true pose to the one that is drawn.
#[derive(Clone, Copy, Debug, Default)]
struct Offset {
    position: Vec3,
    rotation: Quat,
    seconds_left: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Corrections<T> {
    poses: NotedPoses<T>,
    offsets: FxHashMap<Entity, Offset>,
}

impl<T: Pose> Corrections<T> {
    pub(super) fn new() -> Self {
        Self { poses: NotedPoses::new(), offsets: FxHashMap::default() }
    }

    pub(super) fn note_poses(&mut self, world: &World) {
        self.poses.note(world);
    }

    /// Forgets the entities that a restore has taken away, since the replay may give their ids to
    /// others.
    pub(super) fn forget_undone(&mut self, world: &World) {
        self.poses.forget_dead(world);
        self.offsets.retain(|entity, _| world.contains(*entity));
    }

    /// Compares the noted poses with the present ones. The origin has moved by `shift` between them.
    pub(super) fn measure(&mut self, world: &World, shift: Vec3, limits: Limits) {
        self.poses.for_each_moved(world, |entity, parent, mut noted| {
            let Some(now) = world.get::<T>(entity) else { return };
            if shift != Vec3::ZERO && space_of::<T>(world, entity).is_none() {
                noted.translate(shift);
            }
            // Most are the same, and that is quicker to see than what their parts are.
            let parts = (noted != *now).then(|| (noted.parts(), now.parts()));
            let Some((shown, now)) = parts.filter(|(shown, now)| shown != now) else { return };
            let old = self.offsets.remove(&entity).unwrap_or_default();
            let position = old.position + (shown.0 - now.0);
            let rotation = (old.rotation * shown.1 * now.1.conjugate()).normalize();
            if parent == world.hierarchy().parent(entity)
                && position.is_finite()
                && rotation.is_finite()
                && position.length() <= limits.max_distance
            {
                let offset = Offset { position, rotation, seconds_left: limits.seconds };
                self.offsets.insert(entity, offset);
            }
        });
    }

    pub(super) fn shrink(&mut self, elapsed: f32) {
        self.offsets.retain(|_, offset| {
            let share = (1.0 - elapsed / offset.seconds_left).max(0.0);
            offset.position *= share;
            offset.rotation = Quat::IDENTITY.slerp(offset.rotation, share);
            offset.seconds_left -= elapsed;
            offset.seconds_left > 0.0
        });
    }

    /// Adds the offsets to the drawn transforms. That marks their rows as written, so the next frame
    /// works them out afresh.
    pub(super) fn apply(&self, world: &mut World) {
        let mut below = Vec::new();
        for (&entity, offset) in &self.offsets {
            if world.get::<NoInterpolation>(entity).is_none() {
                offset.apply::<T>(world, entity, &mut below);
            }
        }
    }
}

impl Offset {
    /// Moves an entity and all that is below it as one body, so the order of entities is of no
    /// account. Under a scale of zero it does nothing. `below` is an empty buffer.
    fn apply<T: Pose>(
        &self,
        world: &mut World,
        entity: Entity,
        below: &mut Vec<Entity>,
    ) -> Option<()> {
        let (before, space) = (drawn::<T>(world, entity)?, space_of::<T>(world, entity));
        let mut own = space.map_or(Some(before), |space| before.relative_to(&space))?;
        own.translate(self.position);
        own.turn(self.rotation);
        let after = space.map_or(own, |space| space.compose(&own));
        *world.get_mut(entity)? = after.to_render();

        below.extend(world.hierarchy().all_children(entity));
        while let Some(entity) = below.pop() {
            if let Some(child) = drawn::<T>(world, entity) {
                // With only a drawn transform, it has been placed in world space by the game.
                let relative = world.get::<T>(entity).and_then(|_| child.relative_to(&before));
                let Some(relative) = relative else { continue };
                *world.get_mut(entity).expect("it was just read") =
                    after.compose(&relative).to_render();
            }
            below.extend(world.hierarchy().all_children(entity));
        }
        Some(())
    }
}

fn drawn<T: Pose>(world: &World, entity: Entity) -> Option<T> {
    world.get(entity).map(T::of_render)
}

/// The drawn transform that an entity's own is relative to; `None` for world space.
fn space_of<T: Pose>(world: &World, entity: Entity) -> Option<T> {
    world.hierarchy().ancestors(entity).find_map(|ancestor| drawn(world, ancestor))
}
