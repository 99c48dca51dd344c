//! Adds, moves and removes rows.
//!
//! A component's `Drop` may panic, so ids and locations are always updated before a value is dropped.

use std::any::TypeId;

use super::bundle::{Parts, RowWriter};
use super::table::{InsertEdge, RemoveEdge, for_each_despite_panic};
use super::{Column, ComponentId, Location, Storage, Table, TableId, WriteVersion};
use crate::entity::{Entity, EntityMap, Realm};

impl Storage {
    /// Where a row of `from` goes when it gains the bundle `P`.
    #[inline]
    pub(super) fn insert_edge<P: Parts>(&mut self, from: TableId) -> InsertEdge {
        match self.table(from).last_insert {
            Some((bundle, edge)) if bundle == TypeId::of::<P>() => edge,
            _ => self.find_insert_edge((from, TypeId::of::<P>()), P::register),
        }
    }

    fn find_insert_edge(
        &mut self,
        key: (TableId, TypeId),
        register: fn(&mut Self, &mut Vec<ComponentId>),
    ) -> InsertEdge {
        let edge = self.insert_edges.get(&key).copied().unwrap_or_else(|| {
            let mut ids = Vec::new();
            register(self, &mut ids);
            let from = self.table(key.0);
            let target = self.table_with(from.realm, &mut [&from.components[..], &ids].concat());
            self.bundle_ids.push(ids.into());
            let edge = InsertEdge { bundle: self.bundle_ids.len() - 1, target };
            *self.insert_edges.entry(key).or_insert(edge)
        });
        self.tables[key.0.index()].last_insert = Some((key.1, edge));
        edge
    }

    /// Makes a row for `entity`, which must not have one.
    #[inline]
    pub(crate) fn spawn<P: Parts>(&mut self, entity: Entity, parts: P) {
        let edge = self.insert_edge::<P>(TableId::empty(entity.realm()));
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
        let (ids, sparse) = (self.bundle_ids[edge.bundle].iter(), &mut self.sparse);
        drop(parts.write(&mut RowWriter { ids, table, sparse, entity, row, now }));
    }

    #[inline]
    pub(crate) fn insert<P: Parts>(&mut self, entity: Entity, at: Location, parts: P) {
        let edge @ InsertEdge { target, .. } = self.insert_edge::<P>(at.table);
        let now = self.clock.now();
        let (table, row) = if target == at.table {
            let table = &self.tables[target.index()];
            for log in self.bundle_ids[edge.bundle].iter().filter_map(|&id| table.writes(id)) {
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
        let (ids, sparse) = (self.bundle_ids[edge.bundle].iter(), &mut self.sparse);
        drop(parts.write(&mut RowWriter { ids, table, sparse, entity, row, now }));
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
        if first == 0 {
            to.entities = entities;
        } else {
            to.entities.extend(entities);
        }
        self.locate_rows(target, first);
    }

    #[inline]
    pub(crate) fn remove<C: 'static>(
        &mut self,
        entity: Entity,
        at: Location,
        id: ComponentId,
    ) -> Option<C> {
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

    /// Like `id_of`, without the hash lookup if the last removal from `table` was of a `C` too.
    #[inline]
    pub(crate) fn id_to_remove<C: 'static>(&self, table: TableId) -> ComponentId {
        match self.table(table).last_remove {
            Some(edge) if edge.component == TypeId::of::<C>() => edge.id,
            _ => self.id_of::<C>(),
        }
    }

    fn find_remove_edge(&mut self, from: TableId, id: ComponentId) -> Option<RemoveEdge> {
        let table = self.table(from);
        let column = table.components.iter().position(|&other| other == id)?;
        let component = table.columns[column].value_type();
        let target = self.remove_edges.get(&(from, id)).copied().unwrap_or_else(|| {
            let table = self.table(from);
            let mut rest = table.components.iter().copied().filter(|&other| other != id).collect();
            let target = self.table_with(table.realm, &mut rest);
            *self.remove_edges.entry((from, id)).or_insert(target)
        });
        let edge = RemoveEdge { component, id, column, target };
        Some(*self.tables[from.index()].last_remove.insert(edge))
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
#[inline]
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
