//! Chooses the rows that a system runs on.
#![expect(unsafe_code, reason = "addresses are kept between runs, and go to other threads")]

use std::ops::Range;
use std::ptr::NonNull;

use super::body::Setup;
use super::watch::Watcher;
use super::{Parameter, Signature};
use crate::access::Mode;
use crate::storage::{ComponentId, Matched, Stamp, Storage, Table, TableId};
use crate::world::World;

/// Where a table's column begins, for one parameter; `None` if the table has none for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Base(pub(super) Option<NonNull<u8>>);

/// Rows of one table that lie together: one chunk. It is never empty.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub(super) table: TableId,
    pub(super) start: usize,
    pub(super) len: usize,
    /// One for each parameter. Valid until the selection is next asked for spans.
    pub(super) bases: NonNull<Base>,
}

// SAFETY: these are only addresses, and following one takes an `unsafe` of its own.
unsafe impl Send for Base {}
// SAFETY: as above.
unsafe impl Send for Span {}
// SAFETY: as above.
unsafe impl Sync for Span {}

impl Span {
    /// What a system without rows is given.
    pub(super) const NOWHERE: Self =
        Self { table: TableId::BARE, start: 0, len: 0, bases: NonNull::dangling() };

    #[inline]
    pub(super) fn rows(self) -> Range<usize> {
        self.start..self.start + self.len
    }

    pub(super) fn part(self, rows: Range<usize>) -> Self {
        Self { start: rows.start, len: rows.len(), ..self }
    }
}

pub(super) struct Selection {
    /// A span for each matching table that has rows, as of `found_at`.
    whole: Vec<Span>,
    found_at: Option<Stamp>,
    sieve: Option<Box<Sieve>>,
    search: Box<Search>,
}

/// What it takes to find the spans again. It is kept apart, since most runs do not need it.
#[derive(Default)]
struct Search {
    terms: Vec<(ComponentId, Mode)>,
    /// The component that each parameter takes, if any.
    columns: Vec<Option<ComponentId>>,
    tables: Matched,
    bases: Vec<Base>,
}

/// For a system that takes only some rows of a table.
#[derive(Default)]
struct Sieve {
    watchers: Vec<Watcher>,
    /// Whether a transient component makes each row a chunk of its own.
    scattered: bool,
    picked: Vec<Span>,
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
            search.columns.push(term.map(|(id, _)| id));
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
        let sieve = (sieve.scattered || !sieve.watchers.is_empty()).then(|| Box::new(sieve));
        Self { whole: Vec::new(), found_at: None, sieve, search: Box::new(search) }
    }

    /// The chunks for this run. No two overlap, and every row in them matches.
    #[inline]
    pub(super) fn spans(&mut self, world: &World) -> &[Span] {
        if self.found_at != Some(world.storage.stamp()) {
            self.find(&world.storage);
        }
        match &mut self.sieve {
            Some(sieve) => sieve.pick(&self.whole, &self.search.terms, world),
            None => &self.whole,
        }
    }

    #[inline(never)]
    fn find(&mut self, storage: &Storage) {
        let Search { terms, columns, tables, bases } = &mut *self.search;
        let tables = tables.refresh(storage, |table| {
            terms.iter().all(|&(id, mode)| id.is_loose() || mode.admits(table.has(id)))
        });
        self.whole.clear();
        bases.clear();
        for &id in tables {
            let table = storage.table(id);
            if table.len() > 0 {
                self.whole.push(Span { table: id, len: table.len(), ..Span::NOWHERE });
                let base = |id: Option<_>| NonNull::new(table.column(id?)?.address(0));
                bases.extend(columns.iter().map(|&id| Base(base(id))));
            }
        }
        for (span, bases) in self.whole.iter_mut().zip(bases.chunks(columns.len())) {
            span.bases = NonNull::from_ref(bases).cast();
        }
        self.found_at = Some(storage.stamp());
    }

    /// Whether its chunks are whole tables, and a run leaves nothing to note.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        self.sieve.is_none()
    }

    /// Notes the rows as seen. It follows the run, so a system does not see its own writes.
    pub(super) fn note_seen(&self, world: &mut World) {
        if let Some(sieve) = &self.sieve {
            sieve.watchers.iter().for_each(|watcher| watcher.note_seen(world, &sieve.picked));
        }
    }
}

impl Sieve {
    fn pick(&mut self, tables: &[Span], terms: &[(ComponentId, Mode)], world: &World) -> &[Span] {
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
        &self.picked
    }
}

fn matches(terms: &[(ComponentId, Mode)], storage: &Storage, table: &Table, row: usize) -> bool {
    terms.iter().all(|&(id, mode)| mode.admits(storage.has(id, table, row)))
}
