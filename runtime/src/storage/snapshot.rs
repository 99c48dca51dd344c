//! Copies the simulation's rows into a snapshot, and back.
//!
//! The copy names component types and not table ids, so any world of the program can restore it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::table::for_each_despite_panic;
use super::{Column, DataType, RollbackPolicy, Storage, Table, TableId};
use crate::entity::{Entity, Realm};

/// The components of all of the simulation's entities.
#[derive(Default)]
pub(crate) struct StorageSnapshot {
    tables: TableCopies,
    sparse_sets: TableCopies,
}

#[derive(Default)]
struct TableCopies {
    /// Those past `used` are empty, and are kept so that their buffers can be used again.
    copies: Vec<TableCopy>,
    used: usize,
}

struct TableCopy {
    types: Box<[DataType]>,
    entities: Vec<Entity>,
    columns: Box<[Column]>,
}

impl TableCopy {
    fn has_types_of(&self, table: &Table) -> bool {
        let types = |columns| <[Column]>::iter(columns).map(Column::value_type);
        types(&self.columns).eq(types(&table.columns))
    }

    fn copy_to(&self, table: &mut Table) {
        for column in &self.columns {
            let mut targets = table.columns.iter_mut();
            let target = targets.find(|target| target.value_type() == column.value_type());
            column.copy_onto(target.expect("the table was chosen for these types"));
        }
        table.entities.clone_from(&self.entities);
    }
}

impl TableCopies {
    fn iter(&self) -> impl Iterator<Item = &TableCopy> {
        self.copies[..self.used].iter()
    }

    fn capture<'a>(&mut self, storage: &Storage, tables: impl Iterator<Item = &'a Table>) {
        self.used = 0;
        for table in tables {
            let spare = self.copies[self.used..].iter().position(|copy| copy.has_types_of(table));
            let found = spare.map_or(self.copies.len(), |offset| self.used + offset);
            if spare.is_none() {
                let types: Box<[_]> = storage.columns(table).map(|(it, _)| it.data).collect();
                let columns = types.iter().map(DataType::new_column).collect();
                self.copies.push(TableCopy { types, entities: Vec::new(), columns });
            }
            self.copies.swap(self.used, found);
            let copy = &mut self.copies[self.used];
            copy.entities.clone_from(&table.entities);
            copy.columns.iter_mut().zip(&table.columns).for_each(|(to, from)| from.copy_onto(to));
            self.used += 1;
        }
        for spare in &mut self.copies[self.used..] {
            spare.columns.iter_mut().for_each(|column| column.clear());
        }
    }
}

impl StorageSnapshot {
    pub(crate) fn entity_count(&self) -> usize {
        self.tables.iter().map(|table| table.entities.len()).sum()
    }

    /// The type of each column.
    pub(crate) fn types(&self) -> impl Iterator<Item = &DataType> {
        self.tables.iter().chain(self.sparse_sets.iter()).flat_map(|table| &table.types)
    }

    /// Overwrites this with the simulation's components, which must all be `Clone`.
    pub(crate) fn capture(&mut self, storage: &Storage) {
        self.tables.capture(storage, storage.simulation_tables());
        self.sparse_sets.capture(storage, storage.simulation_sets());
    }
}

impl Storage {
    /// Makes the simulation's rows those of `snapshot`.
    ///
    /// If a component's `Clone` or `Drop` panics, the columns may have different lengths, which
    /// `unsafe` code must never see. The simulation is then left without any entity.
    pub(crate) fn restore(&mut self, snapshot: &StorageSnapshot) {
        let restored = catch_unwind(AssertUnwindSafe(|| {
            self.restore_tables(&snapshot.tables);
            self.restore_sparse_sets(&snapshot.sparse_sets);
        }));
        if let Err(panic) = restored {
            self.locations.clear(Realm::Simulation);
            let sets = self.sparse.sets.iter_mut().flat_map(|set| &mut set.tables.0);
            let tables = self.tables.iter_mut().chain(sets);
            for_each_despite_panic(tables.filter(|it| it.realm == Realm::Simulation), Table::clear);
            self.sparse.sets.iter_mut().for_each(super::sparse::SparseSet::reindex);
            resume_unwind(panic);
        }
    }

    fn restore_tables(&mut self, copies: &TableCopies) {
        // Only the ids are cleared for now, so that `clone_from` can use the old values' memory.
        self.locations.clear(Realm::Simulation);
        for at in 0..self.active_tables().len() {
            let table = self.active_tables()[at];
            if self.table(table).realm == Realm::Simulation {
                self.tables[table.index()].entities.clear();
            }
        }
        let mut searched = 0;
        for copy in copies.iter() {
            let id = self.table_for(copy, &mut searched);
            self.activate(id);
            copy.copy_to(&mut self.tables[id.index()]);
            self.locate_rows(id, 0);
        }
        // A table that the snapshot lacks still has its old values.
        for at in 0..self.active_tables().len() {
            let table = self.active_tables()[at];
            if self.table(table).len() == 0 {
                self.tables[table.index()].clear();
            }
        }
    }

    fn restore_sparse_sets(&mut self, copies: &TableCopies) {
        for set in &mut self.sparse.sets {
            if self.types[set.id].policy != RollbackPolicy::Transient {
                set.retain(|_| false);
            }
        }
        for copy in copies.iter() {
            let id = self.register_type(&copy.types[0]);
            copy.copy_to(&mut self.sparse[id].tables[Realm::Simulation]);
            self.sparse[id].reindex();
        }
    }

    /// Finds or makes the table with the types of `copy`.
    ///
    /// The copies are in the order of the active tables, so it is nearly always among the next few
    /// after the `searched` ones.
    fn table_for(&mut self, copy: &TableCopy, searched: &mut usize) -> TableId {
        let later = &self.active_tables()[*searched..];
        let fits = |table: &Table| table.realm == Realm::Simulation && copy.has_types_of(table);
        if let Some(offset) = later.iter().position(|&id| fits(self.table(id))) {
            *searched += offset + 1;
            return later[offset];
        }
        let mut ids = copy.types.iter().map(|data| self.register_type(data)).collect();
        self.table_with(Realm::Simulation, &mut ids)
    }

    /// Drops the transient components of the simulation's entities that are dead or not `kept`.
    pub(crate) fn retain_transient(&mut self, kept: impl Fn(Entity) -> bool) {
        let Self { sparse, locations, types, .. } = self;
        let sets = sparse.sets.iter_mut();
        let transient = sets.filter(|set| types[set.id].policy == RollbackPolicy::Transient);
        let stays = |entity| locations.get(entity).is_some() && kept(entity);
        for_each_despite_panic(transient, |set| set.retain(stays));
    }
}
