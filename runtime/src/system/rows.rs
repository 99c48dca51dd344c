//! Chooses the rows that a system runs on.
#![expect(unsafe_code, reason = "addresses are kept between runs, and go to other threads")]

use std::ops::Range;
use std::ptr::NonNull;

use super::setup::Setup;
use super::watch::Watcher;
use super::{Parameter, Signature};
use crate::access::Mode;
use crate::storage::{ComponentId, Matched, Stamp, Storage, Table, TableId};
use crate::world::World;

/// Where a column begins, for one parameter; `None` if the rows have nothing for it.
#[derive(Clone, Copy, Debug)]
struct Base(Option<NonNull<u8>>);

/// Rows of one table that lie together: one chunk. It is never empty.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub(super) table: TableId,
    start: u32,
    len: u32,
    /// How many values lie between each base and the first row's.
    skip: u32,
    /// One for each parameter. Valid until the selection is next asked for spans.
    bases: NonNull<Base>,
}

// SAFETY: these are only addresses, and following one takes an `unsafe` of its own.
unsafe impl Send for Base {}
// SAFETY: as above.
unsafe impl Send for Span {}
// SAFETY: as above.
unsafe impl Sync for Span {}

#[expect(clippy::cast_possible_truncation, reason = "there are fewer than 2^31 entities")]
impl Span {
    /// What a system without rows is given.
    pub(super) const NOWHERE: Self =
        Self { table: TableId::BARE, start: 0, len: 0, skip: 0, bases: NonNull::dangling() };

    fn whole(table: TableId, len: usize) -> Self {
        Self { table, len: len as u32, ..Self::NOWHERE }
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(super) fn rows(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }

    /// `rows` must be among its own.
    pub(super) fn part(self, rows: Range<usize>) -> Self {
        let (start, len) = (rows.start as u32, rows.len() as u32);
        Self { start, len, skip: self.skip + (start - self.start), ..self }
    }

    /// The first row's value for a parameter, if it has one.
    ///
    /// # Safety
    /// The span must be one of the system's present ones, and `parameter` must take a `C`.
    #[inline]
    pub(super) unsafe fn first<C>(self, parameter: usize) -> Option<NonNull<C>> {
        // SAFETY: there is a base for each parameter, and the rows are in its column.
        unsafe { Some(self.bases.add(parameter).read().0?.cast().add(self.skip as usize)) }
    }
}

/// Gives each span its share of `bases`.
fn attach(spans: &mut [Span], bases: &[Base], parameters: usize) {
    for (span, bases) in spans.iter_mut().zip(bases.chunks(parameters)) {
        (span.bases, span.skip) = (NonNull::from_ref(bases).cast(), 0);
    }
}

pub(super) struct Selection {
    /// A span for each matching table that has rows, as of `found_at`.
    whole: Vec<Span>,
    found_at: Stamp,
    search: Box<Search>,
}

/// What it takes to find the spans again. It is kept apart, since most runs do not need it.
#[derive(Default)]
struct Search {
    terms: Vec<(ComponentId, Mode)>,
    /// The component that each parameter takes, if any, with its size.
    columns: Vec<Option<(ComponentId, usize)>>,
    tables: Matched,
    bases: Vec<Base>,
    sieve: Option<Sieve>,
}

/// For a system that takes only some rows of a table.
#[derive(Default)]
struct Sieve {
    watchers: Vec<Watcher>,
    /// Whether a transient component makes each row a chunk of its own.
    scattered: bool,
    picked: Vec<Span>,
    /// Those of the picked rows, if they are scattered.
    bases: Vec<Base>,
    fresh: Vec<bool>,
}

impl Selection {
    /// Must follow the making of the body, which registers the parameters' components.
    pub(super) fn new(signature: &Signature<'_>, setup: &mut Setup<'_>) -> Self {
        let (mut search, mut sieve) = (Search::default(), Sieve::default());
        for Parameter { shape, .. } in signature.parameters {
            let claim = shape.access.claims().next().filter(|_| shape.has_rows());
            let term =
                claim.map(|claim| (setup.world.storage.id_by_type(claim.facts.id), claim.mode));
            search.terms.extend(term);
            search.columns.push(term.zip(claim).map(|((id, _), claim)| (id, claim.facts.size)));
        }
        for filter in signature.filters {
            let component = filter.component.expect("the signature was validated");
            let id = setup.world.storage.register_type(&component);
            search.terms.push((id, filter.mode));
            sieve
                .watchers
                .extend(filter.watch.flatten().map(|watch| watch.begin(&component, setup)));
        }
        sieve.scattered = search.terms.iter().any(|(id, _)| id.is_loose());
        search.sieve = (sieve.scattered || !sieve.watchers.is_empty()).then_some(sieve);
        Self { whole: Vec::new(), found_at: Stamp::NEVER, search: Box::new(search) }
    }

    /// Whether its chunks are whole tables, and a run leaves nothing to note.
    pub(super) fn is_plain(&self) -> bool {
        self.search.sieve.is_none()
    }

    #[inline]
    pub(super) fn is_stale(&self, storage: &Storage) -> bool {
        self.found_at != storage.stamp()
    }

    /// The matching tables, as of the last `find`.
    #[inline]
    pub(super) fn tables(&self) -> &[Span] {
        &self.whole
    }

    pub(super) fn find(&mut self, storage: &Storage) {
        let Search { terms, columns, tables, bases, .. } = &mut *self.search;
        let tables = tables.refresh(storage, |table| {
            terms.iter().all(|&(id, mode)| id.is_loose() || mode.admits(table.has(id)))
        });
        self.whole.clear();
        bases.clear();
        for &id in tables {
            let table = storage.table(id);
            if table.len() > 0 {
                self.whole.push(Span::whole(id, table.len()));
                let base = |(id, _)| NonNull::new(table.column(id)?.address(0));
                bases.extend(columns.iter().map(|column| Base(column.and_then(base))));
            }
        }
        attach(&mut self.whole, bases, columns.len());
        self.found_at = storage.stamp();
    }

    /// The chunks for this run, unless it is stale. No two overlap, and every row in them matches.
    pub(super) fn spans(&mut self, world: &World) -> &[Span] {
        let Search { terms, columns, sieve, .. } = &mut *self.search;
        let Some(sieve) = sieve else { return &self.whole };
        sieve.pick(&self.whole, terms, world);
        if sieve.scattered {
            sieve.locate(columns, &world.storage);
        }
        &sieve.picked
    }

    /// Notes the rows as seen. It follows the run, so a system does not see its own writes.
    pub(super) fn note_seen(&self, world: &mut World) {
        if let Some(sieve) = &self.search.sieve {
            sieve.watchers.iter().for_each(|watcher| watcher.note_seen(world, &sieve.picked));
        }
    }
}

impl Sieve {
    fn pick(&mut self, tables: &[Span], terms: &[(ComponentId, Mode)], world: &World) {
        self.picked.clear();
        for &whole in tables {
            let table = world.storage.table(whole.table);
            self.fresh.clear();
            self.fresh.resize(table.len(), self.watchers.is_empty());
            for watcher in &self.watchers {
                watcher.mark_fresh(world, table, &mut self.fresh);
            }
            let mut start = 0;
            for run in self.fresh.chunk_by(|a, b| a == b && !self.scattered) {
                if run[0] && (!self.scattered || matches(terms, &world.storage, table, start)) {
                    self.picked.push(whole.part(start..start + run.len()));
                }
                start += run.len();
            }
        }
    }

    /// Gives each picked row bases of its own, so that no loop need know of transient components.
    fn locate(&mut self, columns: &[Option<(ComponentId, usize)>], storage: &Storage) {
        self.bases.clear();
        for span in &self.picked {
            let (table, row) = (storage.table(span.table), span.rows().start);
            let base = |column| storage.address_of_bytes(column, table, row);
            self.bases.extend(columns.iter().map(|column| Base(column.and_then(base))));
        }
        attach(&mut self.picked, &self.bases, columns.len());
    }
}

fn matches(terms: &[(ComponentId, Mode)], storage: &Storage, table: &Table, row: usize) -> bool {
    terms.iter().all(|&(id, mode)| mode.admits(storage.has(id, table, row)))
}
