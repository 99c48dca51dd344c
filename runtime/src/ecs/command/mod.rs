//! Changes to the world that a system asks for, and that are made once it has run.

mod queue;

use std::fmt;
use std::marker::PhantomData;

pub use queue::Queue;

use self::queue::{CommandError, Outcome, SpawnId};
use crate::ecs::data::Component;
use crate::ecs::entity::{DeadEntity, Entity, Ids, PerRealm, Realm};
use crate::ecs::storage::Bundle;
use crate::ecs::world::{CloneError, HierarchyError, World};

/// Spawns, despawns and changes entities from within a system.
///
/// Commands are applied in the order issued: at the end of every group, and before any system that
/// is ordered after the issuer by `before` or `after`. One whose entity is dead by then does nothing, and is counted
/// in [`World::skipped_commands`].
///
/// ```
/// # use tickwork::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// #[system(group = FixedStep)]
/// fn bury(entity: Entity, health: &Health, commands: &mut Commands) {
///     if health.0 == 0 {
///         commands.despawn(entity);
///     }
/// }
/// ```
pub struct Commands<'w> {
    queue: &'w mut Queue,
    ids: &'w mut PerRealm<Ids>,
    issuer: &'static str,
    /// Makes `'w` invariant, so that safe code cannot swap these commands with another run's.
    borrow: PhantomData<fn(&'w ()) -> &'w ()>,
}

impl<'w> Commands<'w> {
    pub(crate) fn new(
        queue: &'w mut Queue,
        ids: &'w mut PerRealm<Ids>,
        issuer: &'static str,
    ) -> Self {
        Self { queue, ids, issuer, borrow: PhantomData }
    }

    /// Spawns an entity. Its id can be used at once, in components and in later commands.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn_in(Realm::Simulation, bundle)
    }

    /// Spawns a display entity; see [`World::spawn_display`].
    ///
    /// A tick must not store the id, which depends on the frame rate.
    pub fn spawn_display(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn_in(Realm::Display, bundle)
    }

    /// Spawns an entity as the child of another, and as a display entity if that is one. If the
    /// parent is dead by then, so is the child.
    pub fn spawn_child(&mut self, parent: Entity, bundle: impl Bundle) -> Entity {
        let child = self.spawn_in(parent.realm(), bundle);
        self.push(move |world| {
            world.set_parent(child, parent).map_err(|_| {
                _ = world.despawn(child);
                CommandError::Dead
            })
        });
        child
    }

    /// Spawns a copy of an entity; see [`World::clone_entity`]. If the entity is dead by then, so is
    /// the copy. A component that is not `Clone` goes to the builder's `on_error`.
    pub fn clone_entity(&mut self, source: Entity) -> Entity {
        let issuer = self.issuer;
        self.spawn_with(source.realm(), move |world, copy| {
            let original = world.with_visible(Realm::Display, |world| world.original(source));
            match original.inspect_err(|_| world.ids[copy.realm()].release(copy)) {
                Ok(original) => {
                    world.spawn_clone(copy, &original);
                    Ok(())
                }
                Err(CloneError::Dead(_)) => Err(CommandError::Dead),
                Err(error) => Err(CommandError::Mistake { issuer, message: error.to_string() }),
            }
        })
    }

    /// Takes an id now, for a command that must spawn it or release it.
    pub(crate) fn spawn_with(
        &mut self,
        realm: Realm,
        spawn: impl FnOnce(&mut World, Entity) -> Outcome + Send + 'static,
    ) -> Entity {
        let entity = self.ids[realm].take();
        self.queue
            .push(SpawnId::Reserved(entity), move |world: &mut World, _| spawn(world, entity));
        entity
    }

    #[inline]
    fn spawn_in(&mut self, realm: Realm, bundle: impl Bundle) -> Entity {
        let entity = self.ids[realm].take();
        self.queue.push_spawn(SpawnId::Reserved(entity), bundle);
        entity
    }
}

/// The commands of a `parallel` system. They take effect in the order of its rows.
///
/// Ids are given out in that order too, once every row has run, so `spawn` returns none.
///
/// ```
/// # use tickwork::{ParallelCommands, prelude::*};
/// # #[derive(Component)] struct Fuse(u32);
/// #[system(group = FixedStep, parallel)]
/// fn burn(entity: Entity, fuse: &mut Fuse, commands: &mut ParallelCommands) {
///     fuse.0 -= 1;
///     if fuse.0 == 0 {
///         commands.despawn(entity);
///     }
/// }
/// ```
pub struct ParallelCommands {
    pub(crate) queue: Queue,
    issuer: &'static str,
}

impl ParallelCommands {
    pub(crate) fn new(issuer: &'static str) -> Self {
        Self { queue: Queue::default(), issuer }
    }

    /// Spawns an entity.
    pub fn spawn(&mut self, bundle: impl Bundle) {
        self.queue.push_spawn(SpawnId::Pending(Realm::Simulation), bundle);
    }

    /// Spawns a display entity; see [`World::spawn_display`].
    pub fn spawn_display(&mut self, bundle: impl Bundle) {
        self.queue.push_spawn(SpawnId::Pending(Realm::Display), bundle);
    }
}

impl From<DeadEntity> for CommandError {
    fn from(_: DeadEntity) -> Self {
        Self::Dead
    }
}

macro_rules! common_commands {
    ($($name:literal: $type:ty),*) => {$(
        impl $type {
            /// Queues a change to one entity. Display entities are visible to it even in a tick,
            /// so that a tick can go on to set up one that it has just spawned.
            #[inline]
            pub(crate) fn push(&mut self, command: impl FnOnce(&mut World) -> Outcome + Send + 'static) {
                self.queue.push(SpawnId::None, move |world: &mut World, _| world.with_visible(Realm::Display, command));
            }

            /// Despawns an entity, and its children with it.
            #[inline]
            pub fn despawn(&mut self, entity: Entity) {
                self.push(move |world| Ok(world.despawn(entity)?));
            }

            /// Gives components to an entity, replacing those of the same types.
            #[inline]
            pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
                self.push(move |world| Ok(world.insert(entity, bundle)?));
            }

            /// Takes a component from an entity, if it has one.
            #[inline]
            pub fn remove<C: Component>(&mut self, entity: Entity) {
                self.push(move |world| Ok(world.remove::<C>(entity).map(drop)?));
            }

            /// Takes from an entity whichever of a bundle's components it has.
            pub fn remove_bundle<B: Bundle>(&mut self, entity: Entity) {
                self.push(move |world| Ok(world.remove_bundle::<B>(entity)?));
            }

            /// Makes one entity the child of another; see [`World::set_parent`]. A link that the
            /// world refuses goes to the builder's `on_error`.
            pub fn set_parent(&mut self, child: Entity, parent: Entity) {
                self.push_link(move |world| world.set_parent(child, parent));
            }

            pub(crate) fn push_link(&mut self, link: impl FnOnce(&mut World) -> Result<(), HierarchyError> + Send + 'static) {
                let issuer = self.issuer;
                self.push(move |world| {
                    link(world).map_err(|error| match error {
                        HierarchyError::Dead(_) => CommandError::Dead,
                        error => CommandError::Mistake { issuer, message: error.to_string() },
                    })
                });
            }

            /// Detaches an entity from its parent.
            pub fn remove_parent(&mut self, child: Entity) {
                self.push(move |world| Ok(world.remove_parent(child).map(drop)?));
            }

            /// Runs a closure on the whole world, in its turn among the other commands.
            pub fn queue(&mut self, command: impl FnOnce(&mut World) + Send + 'static) {
                self.queue.push(SpawnId::None, move |world: &mut World, _| {
                    command(world);
                    Ok(())
                });
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct($name).field("issuer", &self.issuer).finish_non_exhaustive()
            }
        }
    )*};
}

common_commands!("Commands": Commands<'_>, "ParallelCommands": ParallelCommands);
