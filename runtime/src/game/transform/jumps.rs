//! Moves that must not be drawn as motion.

use std::any::TypeId;

use glam::{DVec3, Vec3};

use super::interpolated::Interpolated;
use super::lerp::Lerp;
use super::registry::Composition;
use super::shift::shift_values;
use crate::ecs::{Component, DeadEntity, Entity, Realm, TickMode, World, impl_commands};

/// An extension of a singleton that follows transforms, and must tell a jump from motion.
pub(crate) struct JumpCallbacks {
    /// The entity's component of this type has been teleported.
    pub(crate) teleported: fn(&mut World, Entity, TypeId),
    pub(crate) origin_shifted: fn(&mut World, Vec3),
}

impl World {
    /// Calls `tell` for each singleton that follows jumps and has a value.
    fn tell_of_jump(&mut self, tell: impl Fn(&JumpCallbacks, &mut Self)) {
        let followers = self.slots().extended::<JumpCallbacks>();
        let filled: Vec<_> =
            followers.filter(|&(slot, _)| self.slots()[slot].is_filled()).collect();
        for (_, callbacks) in filled {
            tell(callbacks, self);
        }
    }

    /// Sets a `LocalTransform`, or a [`Lerp`] component, so that nothing is drawn between the old
    /// value and the new. The entity's children jump with it.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn teleport<T: Interpolated>(&mut self, entity: Entity, to: T) -> Result<(), DeadEntity> {
        self.insert(entity, (to.to_prev(), to))?;
        self.tell_of_jump(|callbacks, world| {
            (callbacks.teleported)(world, entity, TypeId::of::<T>());
        });
        Ok(())
    }

    /// Moves everything by `offset` without a jolt, to keep a large world near the origin.
    /// That is each `LocalTransform`, and each other [`Compose`](super::Compose) component.
    ///
    /// It moves display entities too, even from a tick. A restore that undoes the shift moves them back.
    pub fn shift_origin(&mut self, offset: Vec3) {
        let realm = if self.is_silent() { Realm::Simulation } else { Realm::Display };
        let history = &mut self.history;
        if realm == Realm::Display {
            history.origin.shift = Some(shift_display);
            for origin in [&mut history.origin, &mut history.display_origin] {
                origin.offset = (DVec3::from(origin.offset) + offset.as_dvec3()).into();
            }
        }
        self.with_visible(realm, |world| {
            world.for_each_composed(|it, world| (it.shift_all)(world, offset));
        });
        self.tell_of_jump(|callbacks, world| (callbacks.origin_shifted)(world, offset));
    }

    /// [`shift_origin`](Self::shift_origin) for a [`Lerp`] component that is not [`Compose`](super::Compose):
    /// applies `shift` to each value, and to its previous and drawn copies. For one that is
    /// `Compose`, it leaves alone the values that are relative to a parent.
    ///
    /// A restore cannot undo `shift` on display entities. They get each shift once, even if a
    /// replay repeats it or moves it to another tick, but they keep one that a rollback cancels.
    pub fn shift_origin_with<T: Component + Lerp>(&mut self, shift: impl Fn(&mut T)) {
        let realm = self.count_shift(TypeId::of::<T>());
        self.with_visible(realm, |world| {
            let is_composed = T::DESCRIPTOR.callbacks.extension::<Composition>().is_some();
            shift_values(world, is_composed, shift);
        });
    }

    /// Counts a shift of one type, and returns the last realm that it applies to. A replay skips the
    /// display entities as long as they have had more shifts than the simulation.
    fn count_shift(&mut self, component: TypeId) -> Realm {
        if self.is_silent() {
            return Realm::Simulation;
        }
        let is_replayed = self.tick_mode() == TickMode::Replayed;
        let simulated = self.history.origin.count_mut(component);
        let displayed = self.history.display_origin.count_mut(component);
        *simulated += 1;
        if is_replayed && *simulated <= *displayed {
            return Realm::Simulation;
        }
        *displayed = *simulated;
        Realm::Display
    }
}

/// [`World::shift_origin`] for one display entity.
fn shift_display(world: &mut World, entity: Entity, offset: [f64; 3]) {
    let offset = DVec3::from(offset).as_vec3();
    world.for_each_composed(|it, world| (it.shift_one)(world, entity, offset));
}

impl_commands! {
    /// Moves an entity with no streak; see [`World::teleport`].
    pub fn teleport(&mut self, entity: Entity, to: impl Interpolated) {
        self.push(move |world| Ok(world.teleport(entity, to)?));
    }

    /// Moves everything with no jolt; see [`World::shift_origin`].
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.queue(move |world| world.shift_origin(offset));
    }

    /// Shifts one interpolated component with no jolt; see [`World::shift_origin_with`].
    pub fn shift_origin_with<T: Component + Lerp>(
        &mut self,
        shift: impl Fn(&mut T) + Send + 'static,
    ) {
        self.queue(move |world| world.shift_origin_with(shift));
    }
}
