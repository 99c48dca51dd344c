//! Copies the simulation's rows into a snapshot, and back.
//!
//! A snapshot remembers when it was taken, and of which storage. Rows that nothing has marked since
//! then are still equal on both sides. So taking it again and restoring it are the same work in
//! opposite directions: copy the marked rows, and make the lengths equal. With another storage every
//! row counts as marked, and tables are matched by their component types.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::sparse::Row;
use super::table::for_each_despite_panic;
use super::writes::{BLOCK, Checkpoint, WriteVersion, for_each_written};
use super::{
    Column, ComponentId, DataType, Location, RollbackPolicy, Storage, Table, TableId, TypeRegistry,
};
use crate::ecs::entity::{Entity, EntityMap, Realm};

/// The components of all of the simulation's entities.
#[derive(Clone, Default)]
pub(crate) struct StorageSnapshot {
    taken_at: Checkpoint,
    /// By table id.
    tables: TableCopies,
    /// By component id.
    sparse_sets: TableCopies,
}

#[derive(Clone, Default)]
struct TableCopies {
    /// By the number that the table has in its storage. An emptied copy is kept for its buffers.
    copies: Vec<Option<TableCopy>>,
    /// The numbers of those that hold rows, in visiting order.
    used: Vec<usize>,
}

struct TableCopy {
    types: Box<[DataType]>,
    entities: Vec<Entity>,
    columns: Box<[Column]>,
}

impl Clone for TableCopy {
    fn clone(&self) -> Self {
        let mut columns: Box<[_]> = self.types.iter().map(DataType::new_column).collect();
        self.columns.iter().zip(&mut columns).for_each(|(from, to)| from.match_length(to));
        Self { types: self.types.clone(), entities: self.entities.clone(), columns }
    }
}

impl TableCopies {
    fn get(&self, number: Option<usize>) -> Option<&TableCopy> {
        self.copies[number?].as_ref()
    }

    fn iter(&self) -> impl Iterator<Item = (usize, &TableCopy)> {
        self.used.iter().filter_map(|&number| Some((number, self.copies[number].as_ref()?)))
    }

    /// Updates the copies of `tables`, which are the tables that hold rows, and empties the copy of each
    /// table whose number `is_empty` accepts.
    fn capture<'a>(
        &mut self,
        storage: &Storage,
        since: WriteVersion,
        tables: impl Iterator<Item = (usize, &'a Table)>,
        is_empty: impl Fn(usize) -> bool,
    ) {
        for number in self.used.drain(..).filter(|&number| is_empty(number)) {
            let copy = self.copies[number].as_mut().expect("it was used");
            copy.entities.clear();
            copy.columns.iter_mut().for_each(|column| column.clear());
        }
        for (number, table) in tables {
            self.copies.resize_with(self.copies.len().max(number + 1), || None);
            let copy = self.copies[number].get_or_insert_with(|| {
                let types: Box<[_]> = storage.columns(table).map(|(it, _)| it.data).collect();
                let columns = types.iter().map(DataType::new_column).collect();
                TableCopy { types, entities: Vec::new(), columns }
            });
            self.used.push(number);
            copy.capture(table, &storage.types, since);
        }
    }
}

impl TableCopy {
    fn capture(&mut self, table: &Table, types: &TypeRegistry, since: WriteVersion) {
        let common = self.entities.len().min(table.len());
        for_each_written([(&table.row_writes, since)], common, |rows| {
            self.entities[rows.clone()].copy_from_slice(&table.entities[rows]);
        });
        match_length(&mut self.entities, &table.entities);
        for (index, (to, from)) in self.columns.iter_mut().zip(&table.columns).enumerate() {
            // After a `Clone` has panicked, this column may be shorter than the ids.
            let common = to.len().min(table.len());
            for_each_written(table.logs(index, types, since), common, |rows| {
                from.copy_rows(rows, to);
            });
            from.match_length(to);
        }
    }
}

fn match_length(target: &mut Vec<Entity>, source: &[Entity]) {
    target.truncate(source.len());
    target.extend_from_slice(&source[target.len()..]);
}

impl StorageSnapshot {
    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.tables.iter().flat_map(|(_, table)| &table.entities).copied()
    }

    pub(crate) fn entity_count(&self) -> usize {
        self.tables.iter().map(|(_, table)| table.entities.len()).sum()
    }

    /// The type of each column.
    pub(crate) fn types(&self) -> impl Iterator<Item = &DataType> {
        self.tables.iter().chain(self.sparse_sets.iter()).flat_map(|(_, table)| &table.types)
    }

    pub(crate) fn is_of(&self, storage: &Storage) -> bool {
        storage.clock.gave(self.taken_at)
    }

    /// A restore copies the rows marked after this version.
    ///
    /// A world that fits into one block is copied whole. That costs next to nothing, and it lets a
    /// game's small tests run each of its `Clone` impls, as every restore of a busy world will.
    fn restore_since(&self, storage: &Storage) -> WriteVersion {
        let is_small = self.entity_count() <= BLOCK;
        storage.clock.since(if is_small { self.taken_at.rewound() } else { self.taken_at })
    }

    /// Overwrites this with the simulation's components, which must all be `Clone`.
    pub(crate) fn capture(&mut self, storage: &Storage) {
        if !self.is_of(storage) {
            *self = Self::default();
        }
        let (since, now) = (storage.clock.since(self.taken_at), storage.clock.checkpoint());
        // If a `Clone` panics, the next capture must copy everything.
        self.taken_at = now.rewound();

        let ids = storage.simulation_ids().iter().map(|&id| (id.index(), storage.table(id)));
        let tables = ids.filter(|(_, table)| table.len() > 0);
        self.tables.capture(storage, since, tables, |id| storage.tables[id].len() == 0);
        let sets = storage.simulation_sets().map(|set| (set.components[0].index(), set));
        let is_empty = |id| storage.simulation_sets().all(|set| set.components[0].index() != id);
        self.sparse_sets.capture(storage, since, sets, is_empty);
        self.taken_at = now;
    }
}

/// For each table and sparse set of a storage, the number of its copy in the snapshot that is being
/// restored. It is kept for its buffers, and holds only `None` between restores.
#[derive(Default)]
pub(super) struct RestorePlan {
    tables: Vec<Option<usize>>,
    sparse_sets: Vec<Option<usize>>,
}

/// Records that the table or sparse set `target` is restored from the copy `number`.
fn plan(numbers: &mut Vec<Option<usize>>, target: usize, number: usize) {
    numbers.resize(numbers.len().max(target + 1), None);
    numbers[target] = Some(number);
}

/// A restore in which a component's `Clone` or `Drop` panicked.
pub(crate) struct RestoreFailure {
    pub(crate) panic: Box<dyn Any + Send>,
    /// Each component of each entity that there was by then. Every entity is also listed once with
    /// [`ComponentId::UNKNOWN`].
    pub(crate) wiped: Vec<(ComponentId, Entity)>,
}

impl Storage {
    /// Lists the entities that restoring `snapshot` could despawn or take a component from.
    pub(crate) fn list_displaced(&self, snapshot: &StorageSnapshot, list: &mut Vec<Entity>) {
        let since = self.clock.since(snapshot.taken_at);
        list.clear();
        for table in self.simulation_tables().chain(self.simulation_sets()) {
            for_each_written([(&table.row_writes, since)], table.len(), |rows| {
                list.extend(&table.entities[rows]);
            });
        }
        // An entity with a sparse component may be there twice.
        if self.simulation_sets().next().is_some() {
            list.sort_unstable();
            list.dedup();
        }
    }

    /// Makes the simulation's rows those of `snapshot`.
    ///
    /// If a component's `Clone` or `Drop` panics, the columns may have different lengths, which
    /// `unsafe` code must never see. The simulation is then left without any entity.
    pub(crate) fn restore(&mut self, snapshot: &StorageSnapshot) -> Result<(), RestoreFailure> {
        let mut plan = std::mem::take(&mut self.restore_plan);
        let restored = catch_unwind(AssertUnwindSafe(|| {
            self.restore_tables(snapshot, &mut plan.tables);
            self.restore_sparse_sets(snapshot, &mut plan.sparse_sets);
        }));
        if let Err(panic) = restored {
            self.locations.clear(Realm::Simulation);
            self.sparse.sets.iter_mut().for_each(|set| set.rows.clear(Realm::Simulation));
            let wiped = self.list_components();
            let sets = self.sparse.sets.iter_mut().flat_map(|set| &mut set.tables.0);
            let tables = self.tables.iter_mut().chain(sets);
            for_each_despite_panic(tables.filter(|it| it.realm == Realm::Simulation), Table::clear);
            return Err(RestoreFailure { panic, wiped });
        }
        self.restore_plan = plan;
        Ok(())
    }

    /// Lists what [`RestoreFailure::wiped`] holds. It reads only the ids, so the columns may have any length.
    fn list_components(&self) -> Vec<(ComponentId, Entity)> {
        let entities = self.simulation_tables().flat_map(Table::entities);
        let mut list: Vec<_> = entities.map(|&entity| (ComponentId::UNKNOWN, entity)).collect();
        let sets = self.sparse.sets.iter().map(|set| &set.tables[Realm::Simulation]);
        for table in self.simulation_tables().chain(sets) {
            for &component in &table.components {
                list.extend(table.entities.iter().map(|&entity| (component, entity)));
            }
        }
        list
    }

    fn restore_tables(&mut self, snapshot: &StorageSnapshot, numbers: &mut Vec<Option<usize>>) {
        let (since, now) = (snapshot.restore_since(self), self.clock.now());
        for (number, copy) in snapshot.tables.iter() {
            let id = if snapshot.is_of(self) {
                TableId::from_index(number)
            } else {
                let mut ids = copy.types.iter().map(|data| self.register_type(data)).collect();
                self.table_with(Realm::Simulation, &mut ids)
            };
            self.activate(id);
            plan(numbers, id.index(), number);
        }
        // An entity may have moved from any table to any other, so every stale location is removed
        // before the first new one is recorded.
        for at in 0..self.simulation_ids().len() {
            let id = self.simulation_ids()[at].index();
            let copy = snapshot.tables.get(numbers.get(id).copied().flatten());
            forget_moved_rows(&self.tables[id], copy, since, &mut self.locations);
        }
        for at in 0..self.simulation_ids().len() {
            let id = self.simulation_ids()[at];
            let copy = snapshot.tables.get(numbers.get_mut(id.index()).and_then(Option::take));
            // Borrowing a table mutably makes every system look up its addresses again, so a table
            // that has not changed is left alone.
            if self.table(id).differs_from(copy, &self.types, since) {
                let Self { tables, locations, types, .. } = self;
                tables[id.index()].restore(copy, types, (since, now), |entities, first| {
                    locations.insert_simulated(entities, |row| Location::new(id, first + row));
                });
            }
        }
    }

    fn restore_sparse_sets(
        &mut self,
        snapshot: &StorageSnapshot,
        numbers: &mut Vec<Option<usize>>,
    ) {
        let (since, now) = (snapshot.restore_since(self), self.clock.now());
        for (number, copy) in snapshot.sparse_sets.iter() {
            plan(numbers, self.register_type(&copy.types[0]).index(), number);
        }
        for set in &mut self.sparse.sets {
            if self.types[set.id].policy != RollbackPolicy::Transient {
                let number = numbers.get_mut(set.id.index()).and_then(Option::take);
                let copy = snapshot.sparse_sets.get(number);
                let table = &mut set.tables[Realm::Simulation];
                forget_moved_rows(table, copy, since, &mut set.rows);
                table.restore(copy, &self.types, (since, now), |entities, first| {
                    set.rows.insert_simulated(entities, |row| Row::new(first + row));
                });
            }
        }
    }

    /// Drops the transient components of those of `entities` that are dead.
    pub(crate) fn drop_transient_of_dead(&mut self, entities: &[Entity]) {
        let Self { sparse, locations, types, clock, .. } = self;
        let sets = sparse.sets.iter_mut();
        let transient = sets.filter(|set| types[set.id].policy == RollbackPolicy::Transient);
        for_each_despite_panic(transient, |set| {
            let dead = entities.iter().filter(|&&entity| locations.get(entity).is_none());
            for_each_despite_panic(dead, |&entity| set.discard(entity, clock.now()));
        });
    }

    /// Drops the transient components of all of the simulation's entities.
    #[cfg(feature = "serde")]
    pub(crate) fn drop_all_transient(&mut self) {
        let sets = self.sparse.sets.iter_mut();
        let transient = sets.filter(|set| self.types[set.id].policy == RollbackPolicy::Transient);
        for_each_despite_panic(transient, |set| {
            set.rows.clear(Realm::Simulation);
            set.tables[Realm::Simulation].clear();
        });
    }
}

/// Takes out of an index the entities whose rows may hold other entities after the restore.
///
/// A block with the same ids as its copy keeps its locations, here and in [`Table::restore`]. A
/// block that only one side has whole is never taken for the same, so the two cannot disagree.
fn forget_moved_rows<V>(
    table: &Table,
    copy: Option<&TableCopy>,
    since: WriteVersion,
    index: &mut EntityMap<V>,
) {
    let saved = copy.map_or(&[][..], |copy| &copy.entities);
    for_each_written([(&table.row_writes, since)], table.len(), |rows| {
        for block in blocks(rows).filter(|block| !is_same_block(&table.entities, saved, block)) {
            table.entities[block].iter().for_each(|&entity| _ = index.remove(entity));
        }
    });
}

/// Cuts `rows`, which begins at a block's first row, into blocks.
fn blocks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(BLOCK).map(move |start| start..rows.end.min(start + BLOCK))
}

fn is_same_block(live: &[Entity], saved: &[Entity], block: &Range<usize>) -> bool {
    let [live, saved] = [live, saved].map(|ids| ids.get(block.start..)?.first_chunk::<BLOCK>());
    // Without an early exit, the comparison is vectorised.
    let differences = |(live, saved): (&[Entity; BLOCK], &[Entity; BLOCK])| {
        live.iter().zip(saved).fold(0, |any, (a, b)| any | (a.to_bits() ^ b.to_bits()))
    };
    live.zip(saved).map(differences) == Some(0)
}

impl Table {
    fn differs_from(
        &self,
        copy: Option<&TableCopy>,
        types: &TypeRegistry,
        since: WriteVersion,
    ) -> bool {
        let Some(copy) = copy else { return self.len() > 0 };
        let mut logs = (0..self.columns.len()).flat_map(|index| self.logs(index, types, since));
        copy.entities.len() != self.len()
            || self.row_writes.is_written(since)
            || logs.any(|(log, since)| log.is_written(since))
    }

    /// Copies back what was marked after `since`, and marks it with `now`. `locate` is given each
    /// stretch of ids that is copied, and its first row.
    fn restore(
        &mut self,
        copy: Option<&TableCopy>,
        types: &TypeRegistry,
        (since, now): (WriteVersion, WriteVersion),
        mut locate: impl FnMut(&[Entity], usize),
    ) {
        let Some(copy) = copy else { return self.clear() };
        let (len, common) = (copy.entities.len(), copy.entities.len().min(self.len()));
        for (index, to) in self.columns.iter_mut().enumerate() {
            // Another storage may order two columns of one name differently.
            let mut sources = copy.columns[index..].iter().chain(&copy.columns[..index]);
            let from = sources.find(|it| it.value_type() == to.value_type());
            let from = from.expect("the table was chosen for these types");
            let (log, since) =
                (&self.column_writes[index], types[self.components[index]].since(since));
            for_each_written([(&self.row_writes, since), (log, since)], common, |rows| {
                log.mark_range(rows.clone(), len, now);
                from.copy_rows(rows, to);
            });
            from.match_length(to);
        }
        for_each_written([(&self.row_writes, since)], common, |rows| {
            self.row_writes.mark_range(rows.clone(), len, now);
            for block in blocks(rows) {
                if !is_same_block(&self.entities, &copy.entities, &block) {
                    self.entities[block.clone()].copy_from_slice(&copy.entities[block.clone()]);
                    locate(&copy.entities[block.clone()], block.start);
                }
            }
        });
        match_length(&mut self.entities, &copy.entities);
        if common < len {
            self.mark_new_rows(common, now);
            locate(&copy.entities[common..], common);
        }
    }
}
