//! Chooses the rows that a system runs on.
//!
//! Most systems take every row of each table that matches. Those ranges and their addresses are
//! cached until the storage's version changes. A system that uses `added`, `changed` or a sparse
//! component narrows them on every run, with a [`RowMask`]. One that needs a component which is
//! declared `sparse` does not look at tables at all, but at the holders of that component.
//!
//! Selecting rows also marks them as written, in each component that the system takes by `&mut`.
#![expect(unsafe_code, reason = "the addresses of the write logs are cached too")]

use std::ptr::NonNull;

use super::param_info::Parameter;
use super::range::{BaseAddress, LogAddress, RowRange};
use super::setup::Setup;
use super::signature::{ErasedFilter, Signature};
use super::watch::Watcher;
use crate::ecs::access::AccessMode;
use crate::ecs::storage::{
    Checkpoint, ComponentId, Disabled, Holders, MatchedTables, Storage, StorageVersion, Table,
    WriteVersion,
};
use crate::ecs::world::World;

pub(super) struct Selection {
    /// A range for each matching table that has rows, as of `version`.
    tables: Vec<RowRange>,
    version: StorageVersion,
    /// When all of those rows were last marked. Until the clock advances they need no new mark.
    marked_at: WriteVersion,
    /// The write logs, in those tables, of the components that are taken by `&mut`.
    /// One is kept apart, which spares a short system a cache miss.
    one_log: Option<LogAddress>,
    other_logs: Vec<LogAddress>,
    mask: Option<Box<RowMask>>,
    /// Boxed, since a run that finds the cache valid does not need it.
    search: Box<TableFilter>,
}

/// What it takes to find the tables again.
#[derive(Default)]
struct TableFilter {
    /// What an entity must have or lack, from the parameters and the filters.
    terms: Vec<(ComponentId, AccessMode)>,
    filters: Vec<ErasedFilter>,
    /// Whether it names `Disabled`, and so considers disabled entities.
    names_disabled: bool,
    /// Where each parameter gets its values.
    sources: Vec<ValueSource>,
    matched: MatchedTables,
    bases: Vec<BaseAddress>,
    /// The components that are taken by `&mut`.
    written: Vec<ComponentId>,
    /// Whether any search has found a row; `None` before the first.
    has_found_rows: Option<bool>,
}

impl TableFilter {
    /// Whether any row of a table could match.
    fn matches_table(&self, storage: &Storage, table: &Table) -> bool {
        (self.names_disabled || !table.is_disabled())
            && self.terms.iter().all(|&(id, mode)| id.is_sparse() || mode.admits(table.has(id)))
            && self.filters.iter().all(|filter| (filter.matches_table)(storage, table))
    }

    fn matches_row(&self, storage: &Storage, table: &Table, row: usize) -> bool {
        (self.names_disabled || !table.is_disabled())
            && self.terms.iter().all(|&(id, mode)| mode.admits(storage.has(id, table, row)))
            && self.filters.iter().all(|filter| (filter.matches_row)(storage, table, row))
    }

    /// Keeps those `rows` that match, of a table that [does](Self::matches_table).
    fn retain_matching(&self, storage: &Storage, table: &Table, rows: &mut Vec<usize>) {
        for &(id, mode) in self.terms.iter().filter(|(id, _)| id.is_sparse()) {
            rows.retain(|&row| mode.admits(storage.has(id, table, row)));
        }
        for filter in &self.filters {
            rows.retain(|&row| (filter.matches_row)(storage, table, row));
        }
    }
}

#[derive(Clone, Copy)]
enum ValueSource {
    /// The parameter is the same for every row.
    None,
    Entities,
    /// A component, with its size in bytes.
    Component(ComponentId, usize),
}

impl ValueSource {
    fn address(self, storage: &Storage, table: &Table, row: usize) -> BaseAddress {
        BaseAddress(match self {
            Self::None => None,
            Self::Entities => Some(NonNull::from_ref(&table.entities()[row..]).cast()),
            Self::Component(id, size) => storage
                .cell(id, table, row)
                .and_then(|(column, index)| NonNull::new(column.address(index * size))),
        })
    }
}

/// Narrows whole tables to the rows that pass the tests which differ from row to row.
#[derive(Default)]
struct RowMask {
    watchers: Vec<Box<dyn Watcher>>,
    /// Whether a term is sparse, so that each row must be tested.
    has_sparse: bool,
    /// Whether a parameter is sparse. Its values are not consecutive, so each row is a range of its own.
    takes_sparse: bool,
    /// The components that are declared `sparse` and that every row must have.
    needed_sparse: Vec<ComponentId>,
    /// The result of the last `narrow`.
    ranges: Vec<RowRange>,
    /// The addresses of those ranges, if each is one row.
    bases: Vec<BaseAddress>,
    /// The rows of the table at hand that a watcher found new or changed.
    unseen: Vec<usize>,
    /// When the last `narrow` ran, unless a sparse term made it leave out an unseen row.
    complete_at: Option<Checkpoint>,
    /// Whether any `narrow` has left a row; `None` before the first.
    has_left_rows: Option<bool>,
}

impl Selection {
    /// The body must have been made first, which registers the parameters' components.
    pub(super) fn new(signature: &Signature<'_>, setup: &mut Setup<'_>) -> Self {
        let (mut search, mut mask) = (TableFilter::default(), RowMask::default());
        for Parameter { info, .. } in signature.parameters {
            search.sources.push(match info.access.type_accesses().next() {
                _ if !info.has_rows() => ValueSource::None,
                None => ValueSource::Entities,
                Some(access) => {
                    let id = setup.world.storage.types.id(access.info.id);
                    search.terms.push((id, access.mode));
                    search.written.extend(access.mode.writes().then_some(id));
                    ValueSource::Component(id, access.info.size)
                }
            });
        }
        mask.takes_sparse = search.terms.iter().any(|(id, _)| id.is_sparse());
        for filter in signature.filters {
            if let Some(Some(filter)) = filter.query {
                mask.has_sparse |= (filter.register)(&mut setup.world.storage);
                search.filters.push(filter);
                continue;
            }
            let component = filter.component.expect("the signature was validated");
            let id = setup.world.storage.register_type(&component);
            search.terms.push((id, filter.mode));
            mask.watchers.extend(filter.watch.flatten().map(|watch| (watch.begin)(id, setup)));
        }
        let storage = &setup.world.storage;
        search.names_disabled = search.filters.iter().any(|filter| filter.names_disabled)
            || search.terms.iter().any(|&(id, _)| id == storage.id_of::<Disabled>());
        mask.has_sparse |= search.terms.iter().any(|(id, _)| id.is_sparse());
        let needed = search.terms.iter().filter(|(_, mode)| mode.requires()).map(|&(id, _)| id);
        mask.needed_sparse.extend(needed.filter(|&id| storage.types[id].data.is_declared_sparse()));
        let mask = (mask.has_sparse || !mask.watchers.is_empty()).then(|| Box::new(mask));
        Self {
            tables: Vec::new(),
            version: StorageVersion::NEVER,
            marked_at: WriteVersion::BEGINNING,
            one_log: None,
            other_logs: Vec::new(),
            mask,
            search: Box::new(search),
        }
    }

    /// Whether its ranges come table by table, and within each in the order of the rows.
    #[inline]
    pub(super) fn is_in_table_order(&self) -> bool {
        self.mask.as_ref().is_none_or(|mask| mask.needed_sparse.is_empty())
    }

    /// Whether it has been asked for rows, and has never had any.
    pub(super) fn has_always_been_empty(&self) -> bool {
        self.mask.as_ref().map_or(self.search.has_found_rows, |mask| mask.has_left_rows)
            == Some(false)
    }

    /// How many rows it last selected.
    pub(super) fn rows(&self) -> usize {
        let ranges = self.mask.as_ref().map_or(&self.tables, |mask| &mask.ranges);
        ranges.iter().map(|range| range.len()).sum()
    }

    /// Whether it may leave out some rows of a table that matches.
    pub(super) fn is_narrowed(&self) -> bool {
        self.mask.is_some()
    }

    /// The ranges for this run. No two overlap, and every row in them matches the system.
    ///
    /// If the matching tables had to be found again, they are first given to `on_refresh`.
    #[inline]
    pub(super) fn select(
        &mut self,
        world: &World,
        on_refresh: impl FnOnce(&[RowRange]),
    ) -> &[RowRange] {
        if !self.is_narrowed() {
            return self.whole_tables(world, on_refresh);
        }
        if self.is_in_table_order() {
            self.refresh_if_stale(&world.storage, on_refresh);
        }
        let mask = self.mask.as_mut().expect("it is narrowed");
        mask.narrow(&self.tables, &self.search, world)
    }

    /// [`select`](Self::select) for a selection that is not narrowed.
    #[inline]
    pub(super) fn whole_tables(
        &mut self,
        world: &World,
        on_refresh: impl FnOnce(&[RowRange]),
    ) -> &[RowRange] {
        self.refresh_if_stale(&world.storage, on_refresh);
        let now = world.storage.clock.now();
        if std::mem::replace(&mut self.marked_at, now) != now {
            // SAFETY: the storage has the version at which the addresses were taken.
            let mark = |log: &LogAddress| unsafe { log.0.as_ref() }.mark_all(now);
            self.one_log.iter().for_each(mark);
            self.other_logs.iter().for_each(mark);
        }
        &self.tables
    }

    #[inline]
    fn refresh_if_stale(&mut self, storage: &Storage, on_refresh: impl FnOnce(&[RowRange])) {
        if self.version != storage.version() {
            std::hint::cold_path();
            self.refresh(storage, on_refresh);
        }
    }

    #[inline(never)]
    fn refresh(&mut self, storage: &Storage, on_refresh: impl FnOnce(&[RowRange])) {
        let mut matched = std::mem::take(&mut self.search.matched);
        matched.refresh(storage, |table| self.search.matches_table(storage, table));
        self.search.matched = matched;
        let TableFilter { sources, matched, bases, written, has_found_rows, .. } =
            &mut *self.search;
        let logs = &mut self.other_logs;
        self.tables.clear();
        bases.clear();
        logs.clear();
        for &id in matched.visible(storage) {
            let table = storage.table(id);
            if table.len() > 0 {
                self.tables.push(RowRange::whole(id, table.len()));
                bases.extend(sources.iter().map(|source| source.address(storage, table, 0)));
                logs.extend(
                    written.iter().filter_map(|&id| Some(LogAddress(table.writes(id)?.into()))),
                );
            }
        }
        self.one_log = logs.pop();
        *has_found_rows.get_or_insert_default() |= !self.tables.is_empty();
        RowRange::attach(&mut self.tables, bases, sources.len());
        (self.version, self.marked_at) = (storage.version(), WriteVersion::BEGINNING);
        on_refresh(&self.tables);
    }

    /// Records the selected rows as seen by `added` and `changed`. It comes after the run, so that
    /// a system does not take its own writes for changes.
    #[inline]
    pub(super) fn record_seen(&self, world: &mut World) {
        if let Some(mask) = &self.mask {
            mask.record_seen(world);
        }
    }
}

impl RowMask {
    #[inline(never)]
    fn record_seen(&self, world: &mut World) {
        for watcher in &self.watchers {
            watcher.record_seen(world, &self.ranges, self.complete_at);
        }
    }

    #[inline(never)]
    fn narrow(&mut self, tables: &[RowRange], search: &TableFilter, world: &World) -> &[RowRange] {
        self.ranges.clear();
        self.bases.clear();
        let sets = self.needed_sparse.iter().map(|&id| Some(world.storage.holders(id)));
        match sets.fold(None, Holders::fewer) {
            Some(holders) => self.pick_holders(holders, search, world),
            None => self.narrow_tables(tables, search, world),
        }
        *self.has_left_rows.get_or_insert_default() |= !self.ranges.is_empty();
        RowRange::attach(&mut self.ranges, &self.bases, search.sources.len());
        &self.ranges
    }

    fn pick_holders(&mut self, holders: Holders<'_>, search: &TableFilter, world: &World) {
        let storage = &world.storage;
        for at in holders.filter_map(|entity| storage.locate_any(entity)) {
            let (table, row) = (storage.table(at.table), at.row());
            if search.matches_row(storage, table, row)
                && (self.watchers.is_empty()
                    || self.watchers.iter().any(|it| it.is_unseen(world, table, row)))
            {
                self.bases.extend(search.sources.iter().map(|it| it.address(storage, table, row)));
                self.ranges.push(RowRange::whole(at.table, table.len()).part(row..row + 1));
                search.written.iter().for_each(|&id| storage.mark_written(id, table, row..row + 1));
            }
        }
    }

    fn narrow_tables(&mut self, tables: &[RowRange], search: &TableFilter, world: &World) {
        let (storage, TableFilter { sources, written, .. }) = (&world.storage, search);
        self.complete_at = Some(storage.clock.checkpoint());
        for &whole in tables {
            let (table, first_range) = (storage.table(whole.table), self.ranges.len());
            self.unseen.clear();
            self.watchers.iter().for_each(|it| it.find_unseen(world, table, &mut self.unseen));
            match self.watchers.len() {
                0 => self.unseen.extend(whole.rows()),
                1 => {}
                _ => {
                    self.unseen.sort_unstable();
                    self.unseen.dedup();
                }
            }
            if self.has_sparse {
                let unseen = self.unseen.len();
                search.retain_matching(storage, table, &mut self.unseen);
                self.complete_at.take_if(|_| self.unseen.len() < unseen);
            }
            for run in self.unseen.chunk_by(|a, b| a + 1 == *b && !self.takes_sparse) {
                let row = run[0];
                if self.takes_sparse {
                    self.bases.extend(sources.iter().map(|it| it.address(storage, table, row)));
                }
                self.ranges.push(whole.part(row..row + run.len()));
            }
            for range in &self.ranges[first_range..] {
                for &id in written {
                    storage.mark_written(id, table, range.rows());
                }
            }
        }
    }
}
