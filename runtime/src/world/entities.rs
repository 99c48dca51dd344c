//! Spawning, changing and despawning entities, at once.

use super::World;
use crate::data::Component;
use crate::entity::{DeadEntity, Entity, Realm};
use crate::storage::{Bundle, Location};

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
    /// spawns is taken away by a restore to before that tick, and carries on if the replay spawns it too.
    pub fn spawn_display(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.spawn_in(Realm::Display, bundle);
        self.record_spawn_tick(entity);
        entity
    }

    #[inline]
    fn spawn_in(&mut self, realm: Realm, bundle: impl Bundle) -> Entity {
        let entity = self.ids[realm].take();
        self.storage.spawn(entity, bundle.into_parts());
        entity
    }

    /// Makes an entity for each bundle, faster than one by one, and returns their ids.
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        let ids = &mut self.ids[Realm::Simulation];
        self.storage.spawn_batch(bundles.into_iter().map(B::into_parts), ids).to_vec()
    }

    /// Removes an entity, and its children with it.
    ///
    /// # Errors
    /// If it is already dead.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), DeadEntity> {
        self.locate(entity)?;
        self.end_display_children(entity);
        self.despawn_tree(entity);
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

    /// Gives components to an entity, replacing those of the same types.
    ///
    /// # Errors
    /// If the entity is dead; the bundle is then dropped.
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) -> Result<(), DeadEntity> {
        let at = self.locate(entity)?;
        self.storage.insert(entity, at, bundle.into_parts());
        Ok(())
    }

    /// Takes a component from an entity; `None` if it had no such component.
    ///
    /// # Errors
    /// If the entity is dead.
    #[inline]
    pub fn remove<C: Component>(&mut self, entity: Entity) -> Result<Option<C>, DeadEntity> {
        let at = self.locate(entity)?;
        let id = self.storage.id_to_remove::<C>(at.table);
        self.on_remove(entity, at, id);
        Ok(self.storage.remove(entity, at, id).inspect(|_| self.record_removal(entity, id)))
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
    #[inline]
    pub fn get_mut<C: Component>(&mut self, entity: Entity) -> Option<&mut C> {
        let at = self.storage.locate(entity)?;
        self.storage.get_mut(self.storage.id_of::<C>(), at)
    }

    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Result<Location, DeadEntity> {
        self.storage.locate(entity).ok_or(DeadEntity(entity))
    }
}
