//! Whole columns, for the runtime's own passes, which choose their rows from the write logs.
//!
//! This is how code outside the ECS writes to storage without a query. A row is marked as written
//! when it is lent, and no entity can be spawned or despawned here.

use std::ops::Range;

use super::fetch::Term;
use crate::ecs::storage::{Column, ComponentId, DataType, Table, TableId, WriteLog, WriteVersion};
use crate::ecs::world::World;

/// One column of a table, lent for writing.
pub(crate) struct ColumnMut<'w, C> {
    values: &'w mut [C],
    pub(crate) writes: &'w WriteLog,
    now: WriteVersion,
}

impl<C> ColumnMut<'_, C> {
    /// Marks some rows as written, and lends their values.
    #[inline]
    pub(crate) fn rows(&mut self, rows: Range<usize>) -> &mut [C] {
        self.writes.mark_range(rows.clone(), self.values.len(), self.now);
        &mut self.values[rows]
    }
}

/// The rest of a table of which one column is lent for writing.
pub(crate) struct OtherColumns<'w> {
    table: &'w Table,
    lent: ComponentId,
    /// The log of the rows that were given another entity.
    pub(crate) row_writes: &'w WriteLog,
}

impl<'w> OtherColumns<'w> {
    /// The values of a component, and their write log. The table must have a column for it.
    #[inline]
    pub(crate) fn read<C: 'static>(&self, id: ComponentId) -> (&'w [C], &'w WriteLog) {
        assert!(id != self.lent, "a column that is being written cannot be read");
        let (column, writes) = column_of(self.table, id);
        (column.values(), writes)
    }
}

#[inline]
fn column_of(table: &Table, id: ComponentId) -> (&Column, &WriteLog) {
    table.column(id).zip(table.writes(id)).expect("the table has the component")
}

impl World {
    /// The id of a component, which is given one if this is its first use.
    pub(crate) fn register_component(&mut self, component: &DataType) -> ComponentId {
        self.storage.register_type(component)
    }

    /// Gives an id to each component that a query names.
    pub(crate) fn register_query<Q: Term>(&mut self) {
        Q::register(&mut self.storage);
    }

    /// Lends one column of a table for writing, and the others for reading.
    #[inline]
    pub(crate) fn split_table<C: 'static>(
        &mut self,
        table: TableId,
        lent: ComponentId,
    ) -> (ColumnMut<'_, C>, OtherColumns<'_>) {
        let (table, now) = (self.storage.table(table), self.storage.clock.now());
        let (column, writes) = column_of(table, lent);
        // SAFETY: the world is borrowed mutably, and `OtherColumns` refuses to read this column.
        let values = unsafe { column.values_mut() };
        (
            ColumnMut { values, writes, now },
            OtherColumns { table, lent, row_writes: &table.row_writes },
        )
    }

    /// Gives more components to every entity in one of the simulation's tables. They must have no
    /// hooks and require nothing, must not be sparse, and must be new to the table.
    pub(crate) fn add_columns(&mut self, table: TableId, columns: Vec<(ComponentId, Column)>) {
        self.storage.extend_table(table, columns);
    }
}
