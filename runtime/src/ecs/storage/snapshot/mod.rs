//! Copies the simulation's rows into a snapshot (here), and back (`restore`).
//!
//! A snapshot remembers when it was taken, and of which storage. Rows that nothing has marked since
//! then are still equal on both sides, so neither taking it again nor restoring it visits them. With
//! another storage every row counts as marked, and tables are matched by their component types.
//!
//! The copies are in pages (`pages`). The snapshots of one storage have a [`SharedRows`] in common,
//! which holds the pages of the latest. Any of those that is still current goes into the next snapshot
//! too, so a row is copied once for each time that it is written, however many snapshots there are.

mod pages;
mod restore;

pub(crate) use restore::DrawnCopies;
pub(super) use restore::RestorePlan;

use self::pages::{Pages, Source};
use super::writes::{Checkpoint, WriteVersion};
use super::{Column, ComponentId, DataType, Storage, Table};
use crate::base::lists::grow_to;
use crate::base::spares::Spares;
use crate::ecs::entity::Entity;

/// The components of all of the simulation's entities.
#[derive(Clone, Default)]
pub(crate) struct StorageSnapshot {
    taken_at: Checkpoint,
    /// By the id that a component has in the storage.
    types: Vec<DataType>,
    /// By table id.
    tables: TableCopies,
    /// By component id.
    sparse_sets: TableCopies,
}

/// What the snapshots of one storage have in common.
#[derive(Default)]
pub(crate) struct SharedRows {
    /// The pages of the latest snapshot.
    latest: StorageSnapshot,
    spares: SparePages,
}

#[derive(Default)]
struct SparePages {
    entities: Spares<Vec<Entity>>,
    /// By component id.
    columns: Vec<Spares<Column>>,
}

impl SharedRows {
    /// Frees the spare pages that have not been needed since the last call.
    pub(crate) fn trim(&mut self) {
        self.spares.entities.trim();
        self.spares.columns.iter_mut().for_each(Spares::trim);
    }
}

#[derive(Clone, Default)]
struct TableCopies {
    /// By the number that the table has in its storage. Those that are not `used` are empty.
    copies: Vec<TableCopy>,
    /// The numbers of those that hold rows, in visiting order.
    used: Vec<usize>,
}

#[derive(Clone, Default)]
struct TableCopy {
    entities: Pages<Vec<Entity>>,
    /// When a row was last given another entity.
    rows_written: WriteVersion,
    columns: Box<[(ComponentId, Pages<Column>)]>,
}

/// One capture of a storage.
struct Capture<'a> {
    storage: &'a Storage,
    /// When the snapshot that is being overwritten was taken, and when the latest one was.
    since: WriteVersion,
    latest: WriteVersion,
    spares: &'a mut SparePages,
}

impl Capture<'_> {
    /// Copies `tables`, which are those that hold rows. `is_empty` tells any other by its number.
    fn copy_tables<'t>(
        &mut self,
        [own, latest]: [&mut TableCopies; 2],
        tables: impl Iterator<Item = (usize, &'t Table)> + Clone,
        is_empty: impl Fn(usize) -> bool,
    ) {
        for TableCopies { copies, used } in [&mut *own, latest] {
            let numbers = || tables.clone().map(|(number, _)| number);
            if numbers().eq(used.iter().copied()) {
                continue;
            }
            for number in used.drain(..).filter(|&number| is_empty(number)) {
                copies[number].clear(self.spares);
            }
            used.extend(numbers());
            grow_to(copies, used.iter().max().map_or(0, |number| number + 1));
        }
        for (number, table) in tables {
            self.copy_table(table, &mut own.copies[number], &mut latest.copies[number]);
        }
    }

    fn copy_table(&mut self, table: &Table, own: &mut TableCopy, latest: &mut TableCopy) {
        if own.columns.len() != table.columns.len() {
            own.add_columns(table);
            latest.add_columns(table);
        }
        let (types, len) = (&self.storage.types, table.len());
        let logs = [(&table.row_writes, self.since); 2];
        let source = Source { rows: &table.entities, len, logs, latest: self.latest };
        if own.entities.is_outdated(&source) {
            own.entities.capture(&source, &mut latest.entities, &mut self.spares.entities);
            own.rows_written = table.row_writes.last_written();
        }
        for (index, (id, pages)) in own.columns.iter_mut().enumerate() {
            let (rows, logs) = (&table.columns[index], table.logs(index, types, self.since));
            let source = Source { rows, len, logs, latest: types[*id].since(self.latest) };
            if pages.is_outdated(&source) {
                let spares = &mut self.spares.columns[id.index()];
                pages.capture(&source, &mut latest.columns[index].1, spares);
            }
        }
    }
}

impl TableCopies {
    fn iter(&self) -> impl Iterator<Item = (usize, &TableCopy)> {
        self.used.iter().map(|&number| (number, &self.copies[number]))
    }
}

impl TableCopy {
    fn add_columns(&mut self, table: &Table) {
        if self.columns.is_empty() {
            self.columns = table.components.iter().map(|&id| (id, Pages::default())).collect();
        }
    }

    fn clear(&mut self, spares: &mut SparePages) {
        self.entities.clear(&mut spares.entities);
        for (id, pages) in &mut self.columns {
            pages.clear(&mut spares.columns[id.index()]);
        }
    }
}

impl StorageSnapshot {
    pub(crate) fn entity_count(&self) -> usize {
        self.tables.iter().map(|(_, table)| table.entities.len()).sum()
    }

    /// The type of each column.
    pub(crate) fn types(&self) -> impl Iterator<Item = &DataType> {
        self.tables.iter().chain(self.sparse_sets.iter()).flat_map(|(_, it)| self.types_of(it))
    }

    fn types_of<'a>(&'a self, table: &'a TableCopy) -> impl Iterator<Item = &'a DataType> {
        table.columns.iter().map(|(id, _)| &self.types[id.index()])
    }

    pub(crate) fn is_of(&self, storage: &Storage) -> bool {
        storage.clock.gave(self.taken_at)
    }

    /// Overwrites this with the simulation's components, which must all be `Clone`. It must be new,
    /// or have been taken with the same `shared`, which must have served no other storage.
    pub(crate) fn capture(&mut self, storage: &Storage, shared: &mut SharedRows) {
        let (SharedRows { latest, spares }, clock) = (shared, &storage.clock);
        let registered = storage.types.registered();
        for new in &registered[self.types.len()..] {
            self.types.push(new.data);
        }
        grow_to(&mut spares.columns, registered.len());
        let since = clock.since(self.taken_at);
        let mut capture = Capture { storage, since, latest: clock.since(latest.taken_at), spares };
        let now = clock.checkpoint();
        // If a `Clone` panics, the next capture must visit every page.
        self.taken_at = now.rewound();

        let ids = storage.simulation_ids().iter().map(|&id| (id.index(), storage.table(id)));
        let tables = ids.filter(|(_, table)| table.len() > 0);
        let is_empty = |id: usize| storage.tables[id].len() == 0;
        capture.copy_tables([&mut self.tables, &mut latest.tables], tables, is_empty);
        let sets = storage.simulation_sets().map(|set| (set.components[0].index(), set));
        let is_empty = |id| storage.sparse.is_empty_in_simulation(id);
        capture.copy_tables([&mut self.sparse_sets, &mut latest.sparse_sets], sets, is_empty);
        (self.taken_at, latest.taken_at) = (now, now);
    }
}

/// The ids in the last snapshot that a reader has looked at.
#[derive(Default)]
pub(crate) struct SeenEntities {
    /// By table id, each with its `rows_written`.
    tables: Vec<(Pages<Vec<Entity>>, WriteVersion)>,
}

impl SeenEntities {
    /// Gives `found` every entity of `snapshot` that the one before it may not have had. Both must be
    /// of one storage.
    pub(crate) fn advance(&mut self, snapshot: &StorageSnapshot, mut found: impl FnMut(Entity)) {
        let copies = &snapshot.tables.copies;
        self.tables.resize_with(copies.len(), Default::default);
        for ((seen, written), copy) in self.tables.iter_mut().zip(copies) {
            if (seen.len(), *written) != (copy.entities.len(), copy.rows_written) {
                seen.follow(&copy.entities, |page| page.iter().copied().for_each(&mut found));
                *written = copy.rows_written;
            }
        }
    }
}
