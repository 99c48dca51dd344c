//! Makes the simulation's rows those of a snapshot: copies the rows that were marked after it was
//! taken, and makes the lengths equal.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::pages::{Pages, Piece, blocks};
use super::{StorageSnapshot, TableCopies, TableCopy};
use crate::base::lists::entry;
use crate::ecs::entity::{Entity, EntityMap, Realm};
use crate::ecs::storage::sparse::Row;
use crate::ecs::storage::table::for_each_despite_panic;
use crate::ecs::storage::writes::{BLOCK, WriteVersion, for_each_written};
use crate::ecs::storage::{
    ComponentId, Location, RollbackPolicy, Storage, Table, TableId, TypeRegistry,
};

/// What a restore does to the drawn copies of an entity that stays in its row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DrawnCopies {
    Restore,
    /// For a rollback within a frame, which will draw whatever has changed. To restore them would count
    /// as a write, so the frame would draw them again, and the next rollback would restore those rows
    /// again. With a rollback in each frame, an entity that has ever moved would never be still.
    Keep,
}

impl StorageSnapshot {
    /// A restore copies the rows marked after this version.
    ///
    /// A world that fits into one block is copied whole. That costs next to nothing, and it lets a
    /// game's small tests run each of its `Clone` impls, as every restore of a busy world will.
    fn restore_since(&self, storage: &Storage) -> WriteVersion {
        let is_small = self.entity_count() <= BLOCK;
        storage.clock.since(if is_small { self.taken_at.rewound() } else { self.taken_at })
    }
}

impl TableCopies {
    fn get(&self, number: Option<usize>) -> Option<&TableCopy> {
        Some(&self.copies[number?])
    }
}

/// For each table and sparse set of a storage, the number of its copy in the snapshot that is being
/// restored. It is kept for its buffers, and holds only `None` between restores.
#[derive(Default)]
pub(in crate::ecs::storage) struct RestorePlan {
    tables: Vec<Option<usize>>,
    sparse_sets: Vec<Option<usize>>,
}

/// Records that the table or sparse set `target` is restored from the copy `number`.
fn plan(numbers: &mut Vec<Option<usize>>, target: usize, number: usize) {
    *entry(numbers, target) = Some(number);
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
    pub(crate) fn restore(
        &mut self,
        snapshot: &StorageSnapshot,
        drawn: DrawnCopies,
    ) -> Result<(), RestoreFailure> {
        let mut plan = std::mem::take(&mut self.restore_plan);
        let restored = catch_unwind(AssertUnwindSafe(|| {
            self.restore_tables(snapshot, drawn, &mut plan.tables);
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

    fn restore_tables(
        &mut self,
        snapshot: &StorageSnapshot,
        drawn: DrawnCopies,
        numbers: &mut Vec<Option<usize>>,
    ) {
        let (since, now) = (snapshot.restore_since(self), self.clock.now());
        for (number, copy) in snapshot.tables.iter() {
            let id = if snapshot.is_of(self) {
                TableId::from_index(number)
            } else {
                let mut ids =
                    snapshot.types_of(copy).map(|data| self.register_type(data)).collect();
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
                tables[id.index()].restore(copy, types, drawn, (since, now), |entities, first| {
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
        for &number in &snapshot.sparse_sets.used {
            plan(numbers, self.register_type(&snapshot.types[number]).index(), number);
        }
        for set in &mut self.sparse.sets {
            if self.types[set.id].policy != RollbackPolicy::Transient {
                let number = numbers.get_mut(set.id.index()).and_then(Option::take);
                let copy = snapshot.sparse_sets.get(number);
                let table = &mut set.tables[Realm::Simulation];
                forget_moved_rows(table, copy, since, &mut set.rows);
                table.restore(
                    copy,
                    &self.types,
                    DrawnCopies::Restore,
                    (since, now),
                    |entities, first| {
                        set.rows.insert_simulated(entities, |row| Row::new(first + row));
                    },
                );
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
    let is_kept = |block: &Range<usize>| {
        copy.is_some_and(|copy| is_same_block(&table.entities, &copy.entities, block))
    };
    for_each_written([(&table.row_writes, since)], table.len(), |rows| {
        for block in blocks(rows).filter(|block| !is_kept(block)) {
            table.entities[block].iter().for_each(|&entity| _ = index.remove(entity));
        }
    });
}

fn is_same_block(live: &[Entity], saved: &Pages<Vec<Entity>>, block: &Range<usize>) -> bool {
    let (live, saved) = (live[block.start..].first_chunk(), saved.full_block(block.start));
    // Without an early exit, the comparison is vectorised.
    let differences = |(live, saved): (&[Entity; BLOCK], &[Entity; BLOCK])| {
        live.iter().zip(saved).fold(0, |any, (a, b)| any | (a.to_bits() ^ b.to_bits()))
    };
    live.zip(saved).map(differences) == Some(0)
}

/// Gives `found` each stretch of `rows` in which the two lists have different entities.
fn for_each_other_entity(
    live: &[Entity],
    saved: &Pages<Vec<Entity>>,
    rows: Range<usize>,
    mut found: impl FnMut(Range<usize>),
) {
    for Piece { page, within, first } in saved.pieces(rows) {
        let mut pairs = (first..).zip(&page[within]).peekable();
        while let Some((start, _)) = pairs.find(|&(row, &saved)| live[row] != saved) {
            let mut end = start + 1;
            while pairs.next_if(|&(row, &saved)| live[row] != saved).is_some() {
                end += 1;
            }
            found(start..end);
        }
    }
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
        drawn: DrawnCopies,
        (since, now): (WriteVersion, WriteVersion),
        mut locate: impl FnMut(&[Entity], usize),
    ) {
        let Some(copy) = copy else { return self.clear() };
        let (len, common) = (copy.entities.len(), copy.entities.len().min(self.len()));
        for (index, to) in self.columns.iter_mut().enumerate() {
            // Another storage may order two columns of one name differently.
            let mut sources = copy.columns[index..].iter().chain(&copy.columns[..index]);
            let from = sources.find(|(_, it)| it.page(0).value_type() == to.value_type());
            let (_, from) = from.expect("the table was chosen for these types");
            let (log, component) = (&self.column_writes[index], &types[self.components[index]]);
            let mut copy_back = |rows: Range<usize>| {
                log.mark_range(rows.clone(), len, now);
                from.copy_rows(rows, to);
            };
            let info = &component.data.info;
            // No frame draws an entity that lacks the component of which this is a copy.
            if drawn == DrawnCopies::Keep
                && info.is_drawn
                && self.components.contains(&types.id(info.origin))
            {
                for_each_written([(&self.row_writes, since)], common, |rows| {
                    for_each_other_entity(&self.entities, &copy.entities, rows, &mut copy_back);
                });
            } else {
                let since = component.since(since);
                for_each_written([(&self.row_writes, since), (log, since)], common, copy_back);
            }
            from.match_length(to);
        }
        let mut locate = |rows| {
            for Piece { page, within, first } in copy.entities.pieces(rows) {
                locate(&page[within], first);
            }
        };
        for_each_written([(&self.row_writes, since)], common, |rows| {
            self.row_writes.mark_range(rows.clone(), len, now);
            for block in blocks(rows) {
                if !is_same_block(&self.entities, &copy.entities, &block) {
                    copy.entities.copy_rows(block.clone(), &mut self.entities);
                    locate(block);
                }
            }
        });
        copy.entities.match_length(&mut self.entities);
        if common < len {
            self.mark_new_rows(common, now);
            locate(common..len);
        }
    }
}
