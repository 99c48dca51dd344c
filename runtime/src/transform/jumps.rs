//! Moves that must not be drawn as motion.

use glam::Vec3;

use super::tree::descend;
use super::{Interpolated, Lerp, LocalTransform, Prev, PrevTransform, Render, RenderTransform};
use crate::command::{Commands, ParallelCommands};
use crate::data::Component;
use crate::entity::{DeadEntity, Entity, Realm};
use crate::world::World;

impl World {
    /// Sets a `LocalTransform`, or a [`Lerp`] component, so that nothing is drawn between the old
    /// value and the new. The entity's children jump with it.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn teleport<T: Interpolated>(&mut self, entity: Entity, to: T) -> Result<(), DeadEntity> {
        self.insert(entity, (to.to_prev(), to))
    }

    /// Moves everything by `offset` without a jolt, to keep a large world near the origin.
    ///
    /// It moves display entities too, even from a tick, unless that tick is a replay.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.with_visible(self.shifted_realms(), |world| {
            // An entity below an ancestor with a transform is relative to it, and must not move.
            let mut relative = Vec::new();
            descend(world, |world, entity, outer| {
                relative.extend(outer.map(|_| entity));
                world.get::<LocalTransform>(entity).map(Into::into).or(outer)
            });
            relative.sort_unstable();
            let moves = |entity: &Entity| relative.binary_search(entity).is_err();
            let locals = world.query_mut::<(Entity, &mut LocalTransform)>();
            locals.filter(|row| moves(&row.0)).for_each(|(_, local)| local.position += offset);
            let prevs = world.query_mut::<(Entity, &mut PrevTransform)>();
            prevs.filter(|row| moves(&row.0)).for_each(|(_, prev)| prev.position += offset);
            world.query_mut::<&mut RenderTransform>().for_each(|drawn| drawn.position += offset);
        });
    }

    /// [`shift_origin`](Self::shift_origin) for a [`Lerp`] component: applies `shift` to each
    /// value, and to its previous and drawn copies.
    pub fn shift_origin_with<T: Component + Lerp>(&mut self, shift: impl Fn(&mut T)) {
        self.with_visible(self.shifted_realms(), |world| {
            world.query_mut::<&mut T>().for_each(&shift);
            world.query_mut::<&mut Prev<T>>().for_each(|prev| shift(prev));
            world.query_mut::<&mut Render<T>>().for_each(|drawn| shift(drawn));
        });
    }

    /// Display entities are not rolled back, so a replay finds them shifted already.
    fn shifted_realms(&self) -> Realm {
        if self.subscribers.replaying { Realm::Simulation } else { Realm::Display }
    }
}

macro_rules! jump_commands {
    ($($type:ty),*) => {$(
        impl $type {
            /// Moves an entity with no streak; see [`World::teleport`].
            pub fn teleport(&mut self, entity: Entity, to: impl Interpolated) {
                self.push(move |world| Ok(world.teleport(entity, to)?));
            }

            /// Moves everything with no jolt; see [`World::shift_origin`].
            pub fn shift_origin(&mut self, offset: Vec3) {
                self.queue(move |world| world.shift_origin(offset));
            }
        }
    )*};
}

jump_commands!(Commands<'_>, ParallelCommands);
