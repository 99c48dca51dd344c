//! Spawning, changing and despawning entities, at once.

use super::World;
use crate::base::message::ErrorText;
use crate::ecs::access::{Access, AccessMode};
use crate::ecs::data::Component;
use crate::ecs::entity::{DeadEntity, Entity, Realm};
use crate::ecs::storage::{Bundle, ComponentId, Location, is_plain};

impl World {
    /// Makes an entity of the simulation.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn_in(Realm::Simulation, bundle)
    }

    /// Makes a display entity, for an effect or a camera.
    ///
    /// Display entities have their own ids and tables. Ticks, snapshots and checksums never see
    /// them, so a frame phase can spawn any number without changing the simulation. One that a tick
    /// spawns is taken away by a restore to before that tick, and carries on if the tick, run
    /// again, spawns it too.
    pub fn spawn_display(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn_in(Realm::Display, bundle)
    }

    #[inline]
    fn spawn_in(&mut self, realm: Realm, bundle: impl Bundle) -> Entity {
        let entity = self.ids[realm].take();
        self.spawn_reserved(entity, bundle);
        entity
    }

    /// Makes the entity for an id that has been taken already.
    #[inline]
    pub(crate) fn spawn_reserved<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.storage.spawn(entity, bundle.into_parts());
        if entity.is_display() {
            self.record_spawn_tick(entity);
        }
        if const { !is_plain(&B::into_parts) } {
            self.follow_write(entity, &[]);
        }
    }

    /// Makes an entity for each bundle, faster than one by one, and returns their ids.
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        if const { !is_plain(&B::into_parts) } {
            return bundles.into_iter().map(|bundle| self.spawn(bundle)).collect();
        }
        let ids = &mut self.ids[Realm::Simulation];
        self.storage.spawn_batch(bundles.into_iter().map(B::into_parts), ids).to_vec()
    }

    /// Removes an entity, and its children with it. Each [relation](crate::Related) to any of them
    /// is removed too, or its source despawned.
    ///
    /// # Errors
    /// If it is already dead.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), DeadEntity> {
        self.locate(entity)?;
        if self.storage.types.hooked().is_empty() {
            self.end_display_children(entity);
            self.despawn_tree(entity);
        } else {
            self.despawn_with_hooks(entity);
        }
        Ok(())
    }

    /// Despawns an entity that has no links, even if it is not visible.
    pub(super) fn despawn_alone(&mut self, entity: Entity) {
        if let Some(at) = self.storage.locate_any(entity) {
            self.on_despawn(entity, at);
            self.record_despawn(entity, at);
            self.ids[entity.realm()].release(entity);
            self.storage.despawn(entity, at);
        }
    }

    /// Gives components to an entity, replacing those of the same types. A replaced value gets its
    /// `on_remove` hook, and the new value its `on_add`.
    ///
    /// # Errors
    /// If the entity is dead; the bundle is then dropped.
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) -> Result<(), DeadEntity> {
        self.locate(entity).map(|at| self.insert_at(entity, at, bundle))
    }

    #[inline]
    fn insert_at<B: Bundle>(&mut self, entity: Entity, at: Location, bundle: B) {
        if const { is_plain(&B::into_parts) } {
            self.storage.insert(entity, at, bundle.into_parts());
        } else {
            self.insert_with_hooks(entity, bundle.into_parts());
        }
    }

    /// Takes a component from an entity; `None` if it had no such component.
    ///
    /// # Errors
    /// If the entity is dead.
    #[inline]
    pub fn remove<C: Component>(&mut self, entity: Entity) -> Result<Option<C>, DeadEntity> {
        let mut at = self.locate(entity)?;
        if const { C::DESCRIPTOR.is_hooked } {
            self.before_removal(entity, &[self.storage.id_of::<C>()]);
            let Some(after_hook) = self.storage.locate_any(entity) else { return Ok(None) };
            at = after_hook;
        }
        let id = if const { C::DESCRIPTOR.is_sparse() } {
            self.storage.sparse_id::<C>()
        } else {
            self.storage.id_to_remove::<C>(at.table)
        };
        self.on_remove(entity, at, id);
        Ok(self.storage.remove(entity, at, id).inspect(|_| self.record_removal(entity, id)))
    }

    /// Takes from an entity whichever of a bundle's components it has, in one move, and drops them.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// # #[derive(Component)] struct Wings;
    /// # #[derive(Component)] struct Fuel(u32);
    /// let mut world = World::new();
    /// let plane = world.spawn((LocalTransform::IDENTITY, Wings, Fuel(3)));
    /// world.remove_bundle::<(Wings, Fuel)>(plane)?;
    /// assert!(world.get::<Fuel>(plane).is_none());
    /// # Ok::<(), tickwork::DeadEntity>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn remove_bundle<B: Bundle>(&mut self, entity: Entity) -> Result<(), DeadEntity> {
        self.locate(entity)?;
        self.with_list(|world, ids| {
            world.storage.register_bundle(B::into_parts, ids);
            world.remove_components(entity, ids);
        });
        Ok(())
    }

    /// Like `remove_bundle`, even if the entity is not visible.
    pub(super) fn remove_components(&mut self, entity: Entity, ids: &[ComponentId]) {
        self.before_removal(entity, ids);
        let Some(at) = self.storage.locate_any(entity) else { return };
        for (index, &id) in ids.iter().enumerate() {
            if self.has(entity, id) && !ids[..index].contains(&id) {
                self.on_remove(entity, at, id);
                self.record_removal(entity, id);
            }
        }
        self.storage.remove_all(entity, at, ids);
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.locate(entity).is_ok()
    }

    /// The number of entities. Outside ticks it includes display entities.
    pub fn len(&self) -> usize {
        self.storage.active_tables().iter().map(|&table| self.storage.table(table).len()).sum()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// An entity's component; `None` if it has none, or is dead.
    #[inline]
    pub fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        let at = self.storage.locate(entity)?;
        self.storage.get(self.storage.id_of::<C>(), self.storage.table(at.table), at.row())
    }

    /// An entity's component, to change; `None` if it has none, or is dead.
    ///
    /// For a [relation](crate::Relation) it does not compile: change a link with `insert`.
    #[inline]
    pub fn get_mut<C: Component>(&mut self, entity: Entity) -> Option<&mut C> {
        const {
            ErrorText::raise(
                &Access::one(C::DESCRIPTOR.info, AccessMode::Write).spares_relations(),
            );
        };
        let at = self.storage.locate(entity)?;
        self.storage.get_mut(self.storage.id_of::<C>(), at)
    }

    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Result<Location, DeadEntity> {
        self.storage.locate(entity).ok_or(DeadEntity(entity))
    }
}
