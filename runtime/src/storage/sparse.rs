//! Sparse sets, which hold the components that are stored outside the tables.

use std::ops::{Index, IndexMut};

use super::table::Table;
use super::types::{ComponentId, DataType};
use crate::entity::{Entity, EntityMap, PerRealm, Realm};

/// The values of one component, packed together, with an index from entity to row.
///
/// Each realm's values are a [`Table`] of one column, so snapshots and checksums treat them as they
/// treat any table, and no display entity can disturb the order of the simulation's.
pub(super) struct SparseSet {
    pub(super) id: ComponentId,
    pub(super) tables: PerRealm<Table>,
    rows: EntityMap<usize>,
}

impl SparseSet {
    pub(super) fn row(&self, entity: Entity) -> Option<usize> {
        self.rows.get(entity).copied()
    }

    /// Returns the value that the entity had.
    pub(super) fn insert<C: 'static>(&mut self, entity: Entity, value: C) -> Option<C> {
        let table = &mut self.tables[entity.realm()];
        let row = self.rows.get(entity).copied().unwrap_or_else(|| {
            self.rows.insert(entity, table.len());
            table.entities.push(entity);
            table.len() - 1
        });
        table.columns[0].edit().put(row, value)
    }

    pub(super) fn remove<C: 'static>(&mut self, entity: Entity) -> Option<C> {
        let row = self.remove_id(entity)?;
        Some(self.tables[entity.realm()].columns[0].edit().swap_remove(row))
    }

    /// Like `remove`, for code that does not know the type.
    pub(super) fn discard(&mut self, entity: Entity) {
        if let Some(row) = self.remove_id(entity) {
            self.tables[entity.realm()].drop_values(row);
        }
    }

    /// Drops the values of the simulation's entities that fail the test.
    pub(super) fn retain(&mut self, keep: impl Fn(Entity) -> bool) {
        for row in (0..self.tables[Realm::Simulation].len()).rev() {
            let entity = self.tables[Realm::Simulation].entities[row];
            if !keep(entity) {
                self.discard(entity);
            }
        }
    }

    /// Rebuilds the index after the simulation's table has been overwritten.
    pub(super) fn reindex(&mut self) {
        self.rows.clear(Realm::Simulation);
        self.rows.insert_simulated(self.tables[Realm::Simulation].entities(), |row| row);
    }

    /// Swap-removes the entity's id, and returns the row whose value must be swap-removed too.
    fn remove_id(&mut self, entity: Entity) -> Option<usize> {
        let row = self.rows.remove(entity)?;
        let entities = &mut self.tables[entity.realm()].entities;
        entities.swap_remove(row);
        if let Some(&moved) = entities.get(row) {
            self.rows.insert(moved, row);
        }
        Some(row)
    }
}

/// A set for each sparse component, found by the component's id.
#[derive(Default)]
pub(super) struct SparseSets {
    pub(super) sets: Vec<SparseSet>,
    /// The position in `sets`, by [`ComponentId::index`].
    positions: Vec<usize>,
}

impl SparseSets {
    /// `id` must be the newest component.
    pub(super) fn add(&mut self, id: ComponentId, data: &DataType) {
        let tables = PerRealm::new(|realm| Table::new(realm, &[id], [data.new_column()].into()));
        self.positions.resize(id.index() + 1, self.sets.len());
        self.sets.push(SparseSet { id, tables, rows: EntityMap::default() });
    }
}

impl Index<ComponentId> for SparseSets {
    type Output = SparseSet;

    fn index(&self, id: ComponentId) -> &SparseSet {
        &self.sets[self.positions[id.index()]]
    }
}

impl IndexMut<ComponentId> for SparseSets {
    fn index_mut(&mut self, id: ComponentId) -> &mut SparseSet {
        &mut self.sets[self.positions[id.index()]]
    }
}
