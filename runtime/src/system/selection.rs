//! Chooses the rows that a system runs on.
//!
//! Most systems take every row of each table that matches. Those ranges and their addresses are
//! cached until the storage's version changes. A system that uses `added`, `changed` or a sparse
//! component narrows them on every run, with a [`RowMask`].
//!
//! Selecting rows also marks them as written, in each component that the system takes by `&mut`.
#![expect(unsafe_code, reason = "the addresses of the write logs are cached too")]

use std::ptr::NonNull;

use super::range::{BaseAddress, LogAddress, RowRange};
use super::setup::Setup;
use super::signature::{Parameter, Signature};
use super::watch::Watcher;
use crate::access::AccessMode;
use crate::storage::{
    Checkpoint, ComponentId, MatchedTables, Storage, StorageVersion, Table, WriteVersion,
};
use crate::world::World;

pub(super) struct Selection {
    /// A range for each matching table that has rows, as of `version`.
    tables: Vec<RowRange>,
    version: StorageVersion,
    /// When all of those rows were last marked. Until the clock advances they need no new mark.
    marked_at: WriteVersion,
    mask: Option<Box<RowMask>>,
    /// Boxed, since a run that finds the cache valid does not need it.
    search: Box<Search>,
}

/// What it takes to find the tables again.
#[derive(Default)]
struct Search {
    /// What an entity must have or lack, from the parameters and the filters.
    terms: Vec<(ComponentId, AccessMode)>,
    /// Where each parameter gets its values.
    sources: Vec<ValueSource>,
    matched: MatchedTables,
    bases: Vec<BaseAddress>,
    /// The components that are taken by `&mut`, and their logs in the matching tables.
    written: Vec<ComponentId>,
    logs: Vec<LogAddress>,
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
    /// Whether a term is sparse. Its values are not consecutive, so each row is a range of its own.
    has_sparse: bool,
    /// The result of the last `narrow`.
    ranges: Vec<RowRange>,
    /// The addresses of those ranges, if a term is sparse.
    bases: Vec<BaseAddress>,
    /// The rows of the table at hand that a watcher found new or changed.
    unseen: Vec<usize>,
    /// When the last `narrow` ran, unless a sparse term made it leave out an unseen row.
    complete_at: Option<Checkpoint>,
}

impl Selection {
    /// The body must have been made first, which registers the parameters' components.
    pub(super) fn new(signature: &Signature<'_>, setup: &mut Setup<'_>) -> Self {
        let (mut search, mut mask) = (Search::default(), RowMask::default());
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
        for filter in signature.filters {
            let component = filter.component.expect("the signature was validated");
            let id = setup.world.storage.register_type(&component);
            search.terms.push((id, filter.mode));
            mask.watchers.extend(filter.watch.flatten().map(|watch| (watch.begin)(id, setup)));
        }
        mask.has_sparse = search.terms.iter().any(|(id, _)| id.is_sparse());
        let mask = (mask.has_sparse || !mask.watchers.is_empty()).then(|| Box::new(mask));
        Self {
            tables: Vec::new(),
            version: StorageVersion::NEVER,
            marked_at: WriteVersion::BEGINNING,
            mask,
            search: Box::new(search),
        }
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
        if self.version != world.storage.version() {
            self.refresh(&world.storage);
            on_refresh(&self.tables);
        }
        if let Some(mask) = &mut self.mask {
            return mask.narrow(&self.tables, &self.search, world);
        }
        let now = world.storage.clock.now();
        if std::mem::replace(&mut self.marked_at, now) != now {
            // SAFETY: the storage has the version at which the addresses were taken.
            self.search.logs.iter().for_each(|log| unsafe { log.0.as_ref() }.mark_all(now));
        }
        &self.tables
    }

    #[inline(never)]
    fn refresh(&mut self, storage: &Storage) {
        let Search { terms, sources, matched, bases, written, logs } = &mut *self.search;
        let matched = matched.refresh(storage, |table| {
            terms.iter().all(|&(id, mode)| id.is_sparse() || mode.admits(table.has(id)))
        });
        self.tables.clear();
        bases.clear();
        logs.clear();
        for &id in matched {
            let table = storage.table(id);
            if table.len() > 0 {
                self.tables.push(RowRange::whole(id, table.len()));
                bases.extend(sources.iter().map(|source| source.address(storage, table, 0)));
                logs.extend(
                    written.iter().filter_map(|&id| Some(LogAddress(table.writes(id)?.into()))),
                );
            }
        }
        RowRange::attach(&mut self.tables, bases, sources.len());
        (self.version, self.marked_at) = (storage.version(), WriteVersion::BEGINNING);
    }

    /// Records the selected rows as seen by `added` and `changed`. It comes after the run, so that
    /// a system does not take its own writes for changes.
    #[inline]
    pub(super) fn record_seen(&self, world: &mut World) {
        if let Some(mask) = &self.mask {
            mask.watchers
                .iter()
                .for_each(|watcher| watcher.record_seen(world, &mask.ranges, mask.complete_at));
        }
    }
}

impl RowMask {
    #[inline(never)]
    fn narrow(&mut self, tables: &[RowRange], search: &Search, world: &World) -> &[RowRange] {
        let (storage, Search { terms, sources, written, .. }) = (&world.storage, search);
        self.complete_at = Some(storage.clock.checkpoint());
        self.ranges.clear();
        self.bases.clear();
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
            for run in self.unseen.chunk_by(|a, b| a + 1 == *b && !self.has_sparse) {
                let row = run[0];
                if self.has_sparse {
                    if !terms.iter().all(|&(id, mode)| mode.admits(storage.has(id, table, row))) {
                        self.complete_at = None;
                        continue;
                    }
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
        RowRange::attach(&mut self.ranges, &self.bases, sources.len());
        &self.ranges
    }
}
