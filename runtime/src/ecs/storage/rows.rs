//! Adds, moves and removes rows.
//!
//! A component's `Drop` may panic, so ids and locations are always updated before a value is dropped.

use super::bundle::{Parts, RowWriter};
use super::edges::Inserted;
use super::table::{InsertEdge, RemoveEdge, for_each_despite_panic};
use super::{Column, ComponentId, Location, Storage, Table, TableId, WriteVersion};
use crate::ecs::data::Data;
use crate::ecs::entity::{Entity, EntityMap, Realm};

impl Storage {
    /// Makes a row for `entity`, which must not have one.
    #[inline]
    pub(crate) fn spawn<P: Parts>(&mut self, entity: Entity, parts: P) {
        let edge = self.prepare_insert(entity, TableId::empty(entity.realm()), &parts);
        self.activate(edge.target);
        self.push(edge, entity, parts);
    }

    /// Records the locations of the rows that a table has gained, from `first` on, and marks them.
    pub(super) fn locate_rows(&mut self, table: TableId, first: usize) {
        self.tables[table.index()].mark_new_rows(first, self.clock.now());
        let entities = &self.tables[table.index()].entities[first..];
        self.locations.insert_simulated(entities, |offset| Location::new(table, first + offset));
    }

    /// Adds a row to the target of `edge`, which must be active.
    #[inline]
    pub(super) fn push<P: Parts>(&mut self, edge: InsertEdge, entity: Entity, parts: P) {
        let table = &mut self.tables[edge.target.index()];
        let now = self.clock.now();
        let row = table.push_id(entity, now);
        self.locations.insert(entity, Location::new(edge.target, row));
        let (Inserted { ids, required }, sparse) =
            (&mut self.inserted[edge.bundle], &mut self.sparse);
        let (ids, next_column) = (ids.iter(), Some(edge.first_column));
        RowWriter { ids, next_column, table, sparse, entity, row, now }.write(parts, required);
    }

    #[inline]
    pub(crate) fn insert<P: Parts>(&mut self, entity: Entity, at: Location, parts: P) {
        if const { P::IS_PLAIN && P::IS_SPARSE } {
            return drop(parts.write_sparse(self, entity));
        }
        let edge @ InsertEdge { target, .. } = self.prepare_insert(entity, at.table, &parts);
        let now = self.clock.now();
        let (table, row) = if target == at.table {
            let table = &self.tables[target.index()];
            for log in self.inserted[edge.bundle].ids.iter().filter_map(|&id| table.writes(id)) {
                log.mark(at.row(), now);
            }
            (&mut self.tables[target.index()], at.row())
        } else {
            self.activate(target);
            let [from, to] = self.tables.pair(at.table, target);
            let row = move_id(&mut self.locations, entity, (from, at), (to, target), now);
            Column::move_row(at.row(), &mut from.columns, &mut to.columns, true);
            (to, row)
        };
        let (Inserted { ids, required }, sparse) =
            (&mut self.inserted[edge.bundle], &mut self.sparse);
        let (ids, next_column) = (ids.iter(), Some(edge.first_column));
        RowWriter { ids, next_column, table, sparse, entity, row, now }.write(parts, required);
    }

    /// Swap-removes a value from `values`, and gives it to a living entity whose table lacks `id`.
    #[cfg(feature = "serde")]
    pub(super) fn move_into_table(
        &mut self,
        entity: Entity,
        id: ComponentId,
        values: &mut Column,
        row: usize,
    ) {
        let at = self.locate_any(entity).expect("it is alive");
        let ids = &mut [self.table(at.table).components(), &[id]].concat();
        let target = self.table_with(entity.realm(), ids);
        self.activate(target);
        let [from, to] = self.tables.pair(at.table, target);
        move_id(&mut self.locations, entity, (from, at), (to, target), self.clock.now());
        Column::move_row(at.row(), &mut from.columns, &mut to.columns, true);
        Column::move_row(row, std::slice::from_mut(values), &mut to.columns, true);
    }

    /// Gives more components to every row of one of the simulation's tables, and frees its memory.
    /// `columns` has the values, of types that the table lacks and that are not sparse.
    pub(crate) fn extend_table(&mut self, from: TableId, columns: Vec<(ComponentId, Column)>) {
        let source = &self.tables[from.index()];
        let fits = |(id, column): &(ComponentId, Column)| {
            let is_new = !id.is_sparse() && !source.has(*id);
            is_new
                && column.len() == source.len()
                && column.value_type() == self.types[*id].data.info.id
        };
        assert!(columns.iter().all(fits) && source.realm == Realm::Simulation);
        let mut ids =
            source.components.iter().chain(columns.iter().map(|it| &it.0)).copied().collect();
        let target = self.table_with(Realm::Simulation, &mut ids);
        self.activate(target);
        let [from, to] = self.tables.pair(from, target);
        let own = from.components.iter().copied().zip(from.columns.iter_mut().map(Column::take));
        for (id, column) in own.chain(columns) {
            to.column_mut(id).expect("the table was made for these types").append(column);
        }
        let (first, entities) = (to.len(), std::mem::take(&mut from.entities));
        from.reset_logs(self.clock.now());
        if first == 0 {
            to.entities = entities;
        } else {
            to.entities.extend(entities);
        }
        self.locate_rows(target, first);
    }

    #[inline]
    pub(crate) fn remove<C: Data>(
        &mut self,
        entity: Entity,
        at: Location,
        id: ComponentId,
    ) -> Option<C> {
        if const { C::DESCRIPTOR.is_sparse() } {
            let now = self.clock.now();
            return self.sparse_set::<C>().remove(entity, now);
        }
        let RemoveEdge { column, target, .. } = match self.table(at.table).last_remove {
            Some(edge) if edge.id == id => edge,
            _ if id.is_sparse() => return self.sparse[id].remove(entity, self.clock.now()),
            _ => self.find_remove_edge(at.table, id)?,
        };
        self.activate(target);
        let [from, to] = self.tables.pair(at.table, target);
        let value = from.columns[column].edit().swap_remove(at.row());
        move_id(&mut self.locations, entity, (from, at), (to, target), self.clock.now());
        Column::move_row(at.row(), &mut from.columns, &mut to.columns, false);
        Some(value)
    }

    /// Removes and drops those of `ids` that the entity has, in one move.
    pub(crate) fn remove_all(&mut self, entity: Entity, at: Location, ids: &[ComponentId]) {
        let target = ids.iter().fold(at.table, |table, &id| {
            self.find_remove_edge(table, id).map_or(table, |edge| edge.target)
        });
        let now = self.clock.now();
        if target != at.table {
            self.activate(target);
            let [from, to] = self.tables.pair(at.table, target);
            move_id(&mut self.locations, entity, (from, at), (to, target), now);
            Column::move_row(at.row(), &mut from.columns, &mut to.columns, false);
        }
        let (table, sparse) = (&mut self.tables[at.table.index()], &mut self.sparse);
        let rows = table.len();
        for_each_despite_panic(ids, |&id| match table.column_mut(id) {
            // An id may be listed twice, and its column is then short enough already.
            Some(column) if column.len() > rows => column.drop_row(at.row()),
            None if id.is_sparse() => sparse[id].discard(entity, now),
            _ => {}
        });
    }

    pub(crate) fn despawn(&mut self, entity: Entity, at: Location) {
        self.structure_changes += u64::from(!entity.is_display());
        self.locations.remove(entity);
        let (table, sets) = (&mut self.tables[at.table.index()], &mut self.sparse.sets);
        let now = self.clock.now();
        remove_id(&mut self.locations, table, at, now);
        // The table's values first, and then those in each sparse set.
        for_each_despite_panic(0..=sets.len(), |step| match step.checked_sub(1) {
            None => table.drop_values(at.row()),
            Some(set) => sets[set].discard(entity, now),
        });
    }
}

/// Moves an entity's id, but not its values, to the end of another table. Returns its new row.
#[inline(always)]
#[expect(clippy::inline_always, reason = "a call passes nine values, most of them on the stack")]
fn move_id(
    locations: &mut EntityMap<Location>,
    entity: Entity,
    (from, at): (&mut Table, Location),
    (to, target): (&mut Table, TableId),
    now: WriteVersion,
) -> usize {
    remove_id(locations, from, at, now);
    let row = to.push_id(entity, now);
    locations.replace(entity, Location::new(target, row));
    row
}

#[inline]
pub(super) fn remove_id(
    locations: &mut EntityMap<Location>,
    table: &mut Table,
    at: Location,
    now: WriteVersion,
) {
    if let Some(moved) = table.swap_remove_id(at.row(), now) {
        locations.replace(moved, at);
    }
}
