//! Takes components out of the storage and puts them back, without knowing their types.

use rustc_hash::FxHashSet;

use super::rows::remove_id;
use super::sparse::SparseSet;
use super::writes::WriteVersion;
use super::{Column, ComponentId, Location, RollbackPolicy, Storage, TableId, TypeRegistry};
use crate::ecs::entity::{Entity, Realm};

/// Components that no query can see: a sparse set for each type, by [`ComponentId::index`].
#[derive(Default)]
pub(crate) struct ParkedComponents(Vec<Option<SparseSet>>);

impl ParkedComponents {
    fn set(&mut self, id: ComponentId, types: &TypeRegistry) -> &mut SparseSet {
        self.0.resize_with(self.0.len().max(id.index() + 1), || None);
        self.0[id.index()].get_or_insert_with(|| SparseSet::new(id, &types[id].data))
    }

    /// Drops the components of the simulation's entities.
    pub(crate) fn drop_simulated(&mut self, now: WriteVersion) {
        for set in self.0.iter_mut().flatten() {
            while let Some(&entity) = set.tables[Realm::Simulation].entities.last() {
                set.discard(entity, now);
            }
        }
    }
}

impl Storage {
    /// Each component of an entity, with its column and the index of its value.
    pub(crate) fn components_of(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = (ComponentId, &Column, usize)> {
        self.locate_any(entity).into_iter().flat_map(move |at| {
            let table = self.table(at.table);
            let ids = table.components.iter().copied().chain(self.sparse_components_of(entity));
            ids.filter_map(move |id| {
                self.cell(id, table, at.row()).map(|(column, row)| (id, column, row))
            })
        })
    }

    #[inline]
    pub(crate) fn sparse_components_of(&self, entity: Entity) -> impl Iterator<Item = ComponentId> {
        self.sparse.sets.iter().filter(move |set| set.row(entity).is_some()).map(|set| set.id)
    }

    /// Like `despawn`, but moves the components to `parked`.
    pub(crate) fn park(&mut self, entity: Entity, at: Location, parked: &mut ParkedComponents) {
        let now = self.clock.now();
        self.locations.remove(entity);
        let table = &mut self.tables[at.table.index()];
        remove_id(&mut self.locations, table, at, now);
        for (&id, column) in table.components.iter().zip(&mut table.columns) {
            parked.set(id, &self.types).move_in(entity, column, at.row(), now);
        }
        for set in self.sparse.sets.iter_mut().filter(|set| set.row(entity).is_some()) {
            set.move_to_set(entity, parked.set(set.id, &self.types), now);
        }
    }

    /// Undoes [`park`](Self::park). `id` is the table that the entity was in.
    pub(crate) fn unpark(&mut self, entity: Entity, id: TableId, parked: &mut ParkedComponents) {
        let now = self.clock.now();
        self.activate(id);
        let table = &mut self.tables[id.index()];
        for (&id, column) in table.components.iter().zip(&mut table.columns) {
            let moved = parked.set(id, &self.types).move_out(entity, column, now);
            assert!(moved, "it was parked from this table");
        }
        self.locations.insert(entity, Location::new(id, table.push_id(entity, now)));
        for set in &mut self.sparse.sets {
            parked.set(set.id, &self.types).move_to_set(entity, set, now);
        }
    }

    /// Moves an entity's transient components to `parked`, which must have none for its index.
    pub(crate) fn park_transient_of(&mut self, entity: Entity, parked: &mut ParkedComponents) {
        for set in self.sparse.sets.iter_mut().filter(|set| set.row(entity).is_some()) {
            if self.types[set.id].policy == RollbackPolicy::Transient {
                set.move_to_set(entity, parked.set(set.id, &self.types), self.clock.now());
            }
        }
    }

    /// Undoes [`park_transient_of`](Self::park_transient_of) for an entity that is alive. A parked
    /// value replaces the one that it has.
    pub(crate) fn unpark_transient_of(&mut self, entity: Entity, parked: &mut ParkedComponents) {
        let now = self.clock.now();
        for set in &mut self.sparse.sets {
            let source = parked.0.get_mut(set.id.index()).and_then(Option::as_mut);
            if let Some(source) = source.filter(|source| source.row(entity).is_some()) {
                set.discard(entity, now);
                source.move_to_set(entity, set, now);
            }
        }
    }

    /// Moves the transient components of those of `entities` that are dead to `parked`. Of several
    /// entities with one index, only the first is parked.
    pub(crate) fn park_dead_transient(
        &mut self,
        entities: &[Entity],
        parked: &mut ParkedComponents,
    ) {
        let sets = self.sparse.sets.iter_mut();
        for set in sets.filter(|set| self.types[set.id].policy == RollbackPolicy::Transient) {
            let target = parked.set(set.id, &self.types);
            let taken = &target.tables[Realm::Simulation].entities;
            let taken: FxHashSet<_> = taken.iter().map(|entity| entity.index()).collect();
            for &entity in entities {
                if self.locations.get(entity).is_none() && !taken.contains(&entity.index()) {
                    set.move_to_set(entity, target, self.clock.now());
                }
            }
        }
    }

    /// Undoes [`park_dead_transient`](Self::park_dead_transient) for the entities that are alive.
    pub(crate) fn unpark_transient(&mut self, parked: &mut ParkedComponents) {
        let now = self.clock.now();
        for set in &mut self.sparse.sets {
            let source = parked.set(set.id, &self.types);
            while let Some(&entity) = source.tables[Realm::Simulation].entities.last() {
                if self.locations.get(entity).is_some() {
                    set.discard(entity, now);
                    source.move_to_set(entity, set, now);
                } else {
                    source.discard(entity, now);
                }
            }
        }
    }
}
