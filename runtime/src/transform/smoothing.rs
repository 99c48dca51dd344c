//! Hides the jump when a rollback moves an entity.
//!
//! Before a restore, each entity's pose is noted. When the replay is back at that tick, the
//! difference from the corrected pose becomes the entity's *offset*. Each frame shrinks the offsets,
//! and adds them to the drawn transforms. An offset is relative to the entity's parent, as its
//! `LocalTransform` is, so children stay attached.

use std::mem;
use std::time::Duration;

use glam::{DVec3, Quat, Vec3};
use rustc_hash::FxHashMap;

use super::passes::NoInterpolation;
use super::types::{LocalTransform, RenderTransform};
use crate::data::{AsSingleton, Data, Declaration, Descriptor, Singleton, StateVTable};
use crate::entity::Entity;
use crate::world::{FrameEvent, SlotId, World};

/// Blends a rollback's correction into each entity's [`RenderTransform`], where it would jump.
///
/// It is a transient singleton, and there is no smoothing until it is set. The simulation is
/// untouched, so players need not agree on it.
///
/// ```standalone_crate
/// use std::time::Duration;
/// use tickwork::prelude::*;
/// use tickwork::transform::Smoothing;
///
/// let smoothing = Smoothing::over(Duration::from_millis(100)).max_distance(3.0);
/// let app = App::builder().singleton(smoothing).build()?;
/// # Ok::<(), BuildError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Smoothing {
    seconds: f32,
    max_distance: f32,
    /// The tick that a rollback has left and not yet come back to, and the origin there.
    left: Option<(u64, DVec3)>,
    /// The entities at that tick, each with its parent.
    poses: Vec<(Entity, Option<Entity>, LocalTransform)>,
    offsets: FxHashMap<Entity, Offset>,
}

/// What takes an entity's true pose to the one that is drawn.
#[derive(Clone, Copy, Debug, Default)]
struct Offset {
    position: Vec3,
    rotation: Quat,
    seconds_left: f32,
}

impl Smoothing {
    /// Spreads each correction evenly over this much real time. Zero turns smoothing off.
    pub fn over(duration: Duration) -> Self {
        let (seconds, (poses, offsets)) = (duration.as_secs_f32(), Default::default());
        Self { seconds, max_distance: f32::INFINITY, left: None, poses, offsets }
    }

    /// Lets an entity jump if it would be drawn further than this from its true position, as after
    /// a wrongly predicted respawn. There is no such limit at first.
    ///
    /// # Panics
    /// If the distance is negative or NaN.
    #[must_use]
    #[track_caller]
    pub fn max_distance(self, distance: f32) -> Self {
        assert!(distance >= 0.0, "`max_distance` is {distance}; give a distance of 0 or more");
        Self { max_distance: distance, ..self }
    }

    /// Calls `work` with the singleton taken out of the world, if it is set and turned on.
    fn with(world: &mut World, work: impl FnOnce(&mut Self, &mut World)) {
        if world.get_singleton::<Self>().is_some_and(|it| it.seconds > 0.0) {
            let mut this = mem::replace(world.singleton_mut(), Self::over(Duration::ZERO));
            work(&mut this, world);
            *world.singleton_mut() = this;
        }
    }

    fn on_frame_event(world: &mut World, _: SlotId, event: FrameEvent) {
        match event {
            _ if world.history.in_sync_test => {}
            FrameEvent::Restoring => Self::with(world, |this, world| this.note_poses(world)),
            FrameEvent::Replaced => Self::with(world, |this, world| this.forget_undone(world)),
            FrameEvent::TickEnded => Self::with(world, |this, world| this.measure(world)),
            FrameEvent::TicksEnded => Self::with(world, |this, world| this.shrink(world)),
            _ => {}
        }
    }

    fn note_poses(&mut self, world: &World) {
        if self.left.is_none() {
            self.left = Some((world.time().tick(), world.history.origin.offset.into()));
            let rows = world.query::<(Entity, &LocalTransform)>().filter(|it| !it.0.is_display());
            self.poses.clear();
            self.poses.extend(rows.map(|(it, pose)| (it, world.hierarchy().parent(it), *pose)));
        }
    }

    /// Forgets the entities that the restore has taken away, since the replay may give their ids to
    /// others. After a load, which no `Restoring` comes before, that goes for all.
    fn forget_undone(&mut self, world: &World) {
        let is_kept = |entity| self.left.is_some() && world.get::<LocalTransform>(entity).is_some();
        self.poses.retain(|(entity, ..)| is_kept(*entity));
        self.offsets.retain(|entity, _| is_kept(*entity));
    }

    fn measure(&mut self, world: &World) {
        let Some((_, origin)) = self.left.take_if(|(tick, _)| *tick == world.time().tick()) else {
            return;
        };
        let shift = (DVec3::from(world.history.origin.offset) - origin).as_vec3();
        for (entity, parent, mut shown) in self.poses.drain(..) {
            let Some(now) = world.get::<LocalTransform>(entity) else { continue };
            if shift != Vec3::ZERO && space_of(world, entity).is_none() {
                shown.position += shift;
            }
            if (shown.position, shown.rotation) == (now.position, now.rotation) {
                continue;
            }
            let old = self.offsets.remove(&entity).unwrap_or_default();
            let position = old.position + (shown.position - now.position);
            let rotation = (old.rotation * shown.rotation * now.rotation.conjugate()).normalize();
            if parent == world.hierarchy().parent(entity)
                && position.is_finite()
                && rotation.is_finite()
                && position.length() <= self.max_distance
            {
                let offset = Offset { position, rotation, seconds_left: self.seconds };
                self.offsets.insert(entity, offset);
            }
        }
    }

    fn shrink(&mut self, world: &World) {
        // A restore that this frame has not replayed is a jump in time, and no correction.
        if self.left.take().is_some() {
            self.offsets.clear();
        }
        let elapsed = world.time().unscaled_delta();
        self.offsets.retain(|_, offset| {
            let share = (1.0 - elapsed / offset.seconds_left).max(0.0);
            offset.position *= share;
            offset.rotation = Quat::IDENTITY.slerp(offset.rotation, share);
            offset.seconds_left -= elapsed;
            offset.seconds_left > 0.0
        });
    }

    /// Adds the offsets to the drawn transforms, which must be in world space. That marks their rows
    /// as written, so the next frame works them out afresh.
    pub(super) fn apply(world: &mut World) {
        Self::with(world, |this, world| {
            let mut below = Vec::new();
            for (&entity, offset) in &this.offsets {
                if world.get::<NoInterpolation>(entity).is_none() {
                    offset.apply(world, entity, &mut below);
                }
            }
        });
    }
}

impl Offset {
    /// Moves an entity and all that is below it as one rigid body, so the order of entities is of no
    /// account. `below` is an empty buffer.
    fn apply(&self, world: &mut World, entity: Entity, below: &mut Vec<Entity>) {
        let Some(pivot) = world.get::<RenderTransform>(entity).map(|it| it.position) else {
            return;
        };
        let space = space_of(world, entity).unwrap_or_default();
        let moved = pivot + space.rotation * (self.position * space.scale);
        let turn = space.rotation * self.rotation * space.rotation.conjugate();
        below.push(entity);
        while let Some(entity) = below.pop() {
            let is_interpolated = world.get::<LocalTransform>(entity).is_some();
            match world.get_mut::<RenderTransform>(entity) {
                // The game has placed it in world space itself.
                Some(_) if !is_interpolated => continue,
                Some(drawn) => {
                    drawn.position = moved + turn * (drawn.position - pivot);
                    drawn.rotation = turn * drawn.rotation;
                }
                None => {}
            }
            below.extend(world.hierarchy().all_children(entity));
        }
    }
}

/// The drawn transform that an entity's own is relative to; `None` for world space.
fn space_of(world: &World, entity: Entity) -> Option<RenderTransform> {
    world.hierarchy().ancestors(entity).find_map(|it| world.get::<RenderTransform>(it)).copied()
}

impl Singleton for Smoothing {}

impl Data for Smoothing {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> =
        Descriptor::singleton(Declaration::built_in("Smoothing"), StateVTable::NOTHING)
            .shared()
            .transient(true)
            .default(Some(|| Self::over(Duration::ZERO)))
            .on_frame_event(Self::on_frame_event);
}
