//! Chooses the rows that a system runs on.
//!
//! Most systems take every row of each table that matches. Those ranges and their addresses are
//! cached until the storage's version changes. A system that uses `added`, `changed` or a sparse
//! component narrows them on every run, with a [`RowMask`].

use std::ptr::NonNull;

use super::range::{BaseAddress, RowRange};
use super::setup::Setup;
use super::signature::{Parameter, Signature};
use super::watch::Watcher;
use crate::access::AccessMode;
use crate::storage::{ComponentId, MatchedTables, Storage, StorageVersion, Table};
use crate::world::World;

pub(super) struct Selection {
    /// A range for each matching table that has rows, as of `version`.
    tables: Vec<RowRange>,
    version: StorageVersion,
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
    /// For each row of the table at hand, whether a watcher found it new or changed.
    passes: Vec<bool>,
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
        Self { tables: Vec::new(), version: StorageVersion::NEVER, mask, search: Box::new(search) }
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
        match &mut self.mask {
            None => &self.tables,
            Some(mask) => mask.narrow(&self.tables, &self.search, world),
        }
    }

    #[inline(never)]
    fn refresh(&mut self, storage: &Storage) {
        let Search { terms, sources, matched, bases } = &mut *self.search;
        let matched = matched.refresh(storage, |table| {
            terms.iter().all(|&(id, mode)| id.is_sparse() || mode.admits(table.has(id)))
        });
        self.tables.clear();
        bases.clear();
        for &id in matched {
            let table = storage.table(id);
            if table.len() > 0 {
                self.tables.push(RowRange::whole(id, table.len()));
                bases.extend(sources.iter().map(|source| source.address(storage, table, 0)));
            }
        }
        RowRange::attach(&mut self.tables, bases, sources.len());
        self.version = storage.version();
    }

    /// Records the selected rows as seen by `added` and `changed`. It comes after the run, so that
    /// a system does not take its own writes for changes.
    #[inline]
    pub(super) fn record_seen(&self, world: &mut World) {
        if let Some(mask) = &self.mask {
            mask.watchers.iter().for_each(|watcher| watcher.record_seen(world, &mask.ranges));
        }
    }
}

impl RowMask {
    #[inline(never)]
    fn narrow(&mut self, tables: &[RowRange], search: &Search, world: &World) -> &[RowRange] {
        let (storage, Search { terms, sources, .. }) = (&world.storage, search);
        self.ranges.clear();
        self.bases.clear();
        for &whole in tables {
            let table = storage.table(whole.table);
            self.passes.clear();
            self.passes.resize(table.len(), self.watchers.is_empty());
            for watcher in &self.watchers {
                watcher.mark_unseen(world, table, &mut self.passes);
            }
            let mut end = 0;
            for run in self.passes.chunk_by(|a, b| a == b && !self.has_sparse) {
                let row = end;
                end += run.len();
                let admits =
                    |&(id, mode): &(_, AccessMode)| mode.admits(storage.has(id, table, row));
                if run[0] && (!self.has_sparse || terms.iter().all(admits)) {
                    self.ranges.push(whole.part(row..end));
                    let own_addresses = sources.iter().filter(|_| self.has_sparse);
                    self.bases.extend(own_addresses.map(|it| it.address(storage, table, row)));
                }
            }
        }
        RowRange::attach(&mut self.ranges, &self.bases, sources.len());
        &self.ranges
    }
}
