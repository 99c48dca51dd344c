//! The methods of both kinds of commands. Each queues the method of [`World`] that has its name.

use super::impl_commands;
use super::queue::{CommandError, Outcome, SpawnId};
use crate::ecs::data::Component;
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::Bundle;
use crate::ecs::world::{CloneError, HierarchyError, World};

impl_commands! {
    /// Spawns an entity.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Spawned {
        self.spawn_in(Realm::Simulation, bundle)
    }

    /// Spawns a display entity; see [`World::spawn_display`].
    ///
    /// A tick must not store its id, which depends on the frame rate.
    pub fn spawn_display(&mut self, bundle: impl Bundle) -> Spawned {
        self.spawn_in(Realm::Display, bundle)
    }

    /// Like [`spawn`](Self::spawn) for each bundle in turn.
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> SpawnedBatch {
        bundles.into_iter().map(|bundle| self.spawn(bundle)).collect()
    }

    /// Spawns an entity as the child of another; see [`World::spawn_child`]. If the parent is dead
    /// by then, so is the child.
    pub fn spawn_child(&mut self, parent: Entity, bundle: impl Bundle) -> Spawned {
        self.spawn_with(parent.realm(), move |world, child| {
            Ok(world.spawn_reserved_child(child, parent, bundle)?)
        })
    }

    /// Spawns a copy of an entity; see [`World::clone_entity`]. If the entity is dead by then, so is
    /// the copy. A component that is not `Clone` goes to the builder's `on_error`.
    pub fn clone_entity(&mut self, source: Entity) -> Spawned {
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

    /// Like [`insert`](Self::insert) for each entity in turn.
    pub fn insert_batch<C: Component>(&mut self, values: impl IntoIterator<Item = (Entity, C)>) {
        values.into_iter().for_each(|(entity, value)| self.insert(entity, value));
    }

    /// Takes a component from an entity, if it has one.
    #[inline]
    pub fn remove<C: Component>(&mut self, entity: Entity) {
        self.push(move |world| Ok(world.remove::<C>(entity).map(drop)?));
    }

    /// Like [`remove`](Self::remove) for each entity in turn.
    pub fn remove_batch<C: Component>(&mut self, entities: impl IntoIterator<Item = Entity>) {
        entities.into_iter().for_each(|entity| self.remove::<C>(entity));
    }

    /// Takes from an entity whichever of a bundle's components it has.
    pub fn remove_bundle<B: Bundle>(&mut self, entity: Entity) {
        self.push(move |world| Ok(world.remove_bundle::<B>(entity)?));
    }

    /// Makes one entity the child of another; see [`World::set_parent`]. A link that the world
    /// refuses goes to the builder's `on_error`.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        self.push_link(move |world| world.set_parent(child, parent));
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

    #[inline]
    fn spawn_in(&mut self, realm: Realm, bundle: impl Bundle) -> Spawned {
        self.spawn_with(realm, move |world, entity| {
            world.spawn_reserved(entity, bundle);
            Ok(())
        })
    }

    /// Queues a change to one entity. Display entities are visible to it even in a tick, so that a
    /// tick can go on to set up one that it has just spawned.
    #[inline]
    pub(crate) fn push(&mut self, command: impl FnOnce(&mut World) -> Outcome + Send + 'static) {
        self.queue.push(SpawnId::None, move |world: &mut World, _| {
            world.with_visible(Realm::Display, command)
        });
    }

    /// Queues a change of parent. Any refusal but a dead entity is a mistake in the game.
    pub(crate) fn push_link(
        &mut self,
        link: impl FnOnce(&mut World) -> Result<(), HierarchyError> + Send + 'static,
    ) {
        let issuer = self.issuer;
        self.push(move |world| {
            link(world).map_err(|error| match error {
                HierarchyError::Dead(_) => CommandError::Dead,
                error => CommandError::Mistake { issuer, message: error.to_string() },
            })
        });
    }
}
