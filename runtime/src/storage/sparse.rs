//! Sparse sets, which hold the components that are stored outside the tables.

use std::ops::{Index, IndexMut};

use super::table::Table;
use super::types::{ComponentId, DataType};
use super::writes::WriteVersion;
use crate::entity::{Entity, EntityMap, PerRealm};

/// The values of one component, packed together, with an index from entity to row.
///
/// Each realm's values are a [`Table`] of one column, so snapshots and checksums treat them as they
/// treat any table, and no display entity can disturb the order of the simulation's.
pub(super) struct SparseSet {
    pub(super) id: ComponentId,
    pub(super) tables: PerRealm<Table>,
    pub(super) rows: EntityMap<usize>,
}

impl SparseSet {
    pub(super) fn row(&self, entity: Entity) -> Option<usize> {
        self.rows.get(entity).copied()
    }

    /// Returns the value that the entity had.
    #[inline]
    pub(super) fn insert<C: 'static>(
        &mut self,
        entity: Entity,
        value: C,
        now: WriteVersion,
    ) -> Option<C> {
        let table = &mut self.tables[entity.realm()];
        let row = if let Some(&row) = self.rows.get(entity) {
            table.column_writes[0].mark(row, now);
            row
        } else {
            self.rows.insert(entity, table.len());
            table.push_id(entity, now)
        };
        table.columns[0].edit().put(row, value)
    }

    #[inline]
    pub(super) fn remove<C: 'static>(&mut self, entity: Entity, now: WriteVersion) -> Option<C> {
        let row = self.remove_id(entity, now)?;
        Some(self.tables[entity.realm()].columns[0].edit().swap_remove(row))
    }

    /// Like `remove`, for code that does not know the type.
    pub(super) fn discard(&mut self, entity: Entity, now: WriteVersion) {
        if let Some(row) = self.remove_id(entity, now) {
            self.tables[entity.realm()].drop_values(row);
        }
    }

    /// Swap-removes the entity's id, and returns the row whose value must be swap-removed too.
    #[inline]
    fn remove_id(&mut self, entity: Entity, now: WriteVersion) -> Option<usize> {
        let row = self.rows.remove(entity)?;
        if let Some(moved) = self.tables[entity.realm()].swap_remove_id(row, now) {
            self.rows.replace(moved, row);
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
