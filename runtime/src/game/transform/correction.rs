//! How far each entity is drawn from its true place after a rollback.
//!
//! Before a restore, each entity's pose is noted. When the replay is back at that tick, the
//! difference from the corrected pose becomes the entity's *offset*. Each frame shrinks the offsets,
//! and adds them to the drawn transforms. An offset is relative to the entity's parent, as its
//! transform is, so children stay attached.

use std::any::Any;
use std::sync::Arc;

use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use super::compose::Compose;
use super::noted::NotedPoses;
use super::passes::NoInterpolation;
use crate::ecs::{Entity, World};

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

/// The steps of smoothing that need the type of the transform.
#[derive(Clone, Copy)]
pub(super) enum SmoothingStep {
    /// Before a restore: notes where each entity is.
    Note,
    /// After a restore: forgets the entities that it has taken away, since the replay may give their
    /// ids to others.
    ForgetUndone,
    /// After the replay: compares the noted poses with the present ones. The origin has moved by
    /// `shift` between them.
    Measure { shift: Vec3, limits: Limits },
    /// Adds the offsets to the drawn transforms. That marks their rows as written, so the next frame
    /// works them out afresh.
    Apply,
}

/// The corrections of one type of transform.
#[derive(Clone, Debug, Default)]
pub(super) struct Corrections {
    /// The [`NotedPoses`] of that type. It is an `Arc` only so that it can be cloned without its type.
    poses: Option<Arc<dyn Any + Send + Sync>>,
    offsets: FxHashMap<Entity, Offset>,
}

impl Corrections {
    pub(super) fn run<T: Compose>(&mut self, world: &mut World, step: SmoothingStep) {
        match step {
            SmoothingStep::Note => self.with_poses::<T>(|_, poses| poses.note(world)),
            SmoothingStep::ForgetUndone => {
                self.with_poses::<T>(|_, poses| poses.forget_dead(world));
                self.offsets.retain(|entity, _| world.contains(*entity));
            }
            SmoothingStep::Measure { shift, limits } => {
                self.with_poses::<T>(|this, poses| this.measure(poses, world, shift, limits));
            }
            SmoothingStep::Apply => {
                let mut below = Vec::new();
                for (&entity, offset) in &self.offsets {
                    if world.get::<NoInterpolation>(entity).is_none() {
                        offset.apply::<T>(world, entity, &mut below);
                    }
                }
            }
        }
    }

    fn with_poses<T: Compose>(&mut self, work: impl FnOnce(&mut Self, &mut NotedPoses<T>)) {
        let kept = self.poses.take().and_then(|poses| poses.downcast().ok());
        let mut poses = kept.unwrap_or_else(|| Arc::new(NotedPoses::new()));
        work(self, Arc::make_mut(&mut poses));
        self.poses = Some(poses);
    }

    fn measure<T: Compose>(
        &mut self,
        poses: &mut NotedPoses<T>,
        world: &World,
        shift: Vec3,
        limits: Limits,
    ) {
        poses.for_each_moved(world, |entity, parent, mut noted| {
            let Some(now) = world.get::<T>(entity) else { return };
            if shift != Vec3::ZERO && space_of::<T>(world, entity).is_none() {
                noted.translate(shift);
            }
            if noted.is_known_to_equal(now) {
                return;
            }
            let parts = noted.position_and_rotation().zip(now.position_and_rotation());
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
}

impl Offset {
    /// Moves an entity and all that is below it as one body, so the order of entities does not
    /// matter. Under a scale of zero it does nothing. `below` is an empty buffer.
    fn apply<T: Compose>(
        &self,
        world: &mut World,
        entity: Entity,
        below: &mut Vec<Entity>,
    ) -> Option<()> {
        let (before, space) = (drawn::<T>(world, entity)?, space_of::<T>(world, entity));
        let mut own = space
            .as_ref()
            .map_or_else(|| Some(before.clone()), |space| before.relative_to(space))?;
        own.translate(self.position);
        own.rotate_in_place(self.rotation);
        let after = space.map(|space| space.compose(&own)).unwrap_or(own);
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

fn drawn<T: Compose>(world: &World, entity: Entity) -> Option<T> {
    world.get(entity).map(T::of_render)
}

/// The drawn transform that an entity's own is relative to; `None` for world space.
fn space_of<T: Compose>(world: &World, entity: Entity) -> Option<T> {
    world.hierarchy().ancestors(entity).find_map(|ancestor| drawn(world, ancestor))
}
