//! Chooses the rows that a system runs on.

use std::ops::Range;

use super::Signature;
use super::body::Setup;
use super::watch::Watcher;
use crate::access::Mode;
use crate::storage::{ComponentId, Matched, Storage, Table, TableId};
use crate::world::World;

/// Rows of one table that lie together: one chunk.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub(super) table: TableId,
    start: usize,
    /// It may lie past the table's end.
    end: usize,
}

impl Span {
    #[inline]
    pub(super) fn rows(self, table: &Table) -> Range<usize> {
        self.start..self.end.min(table.len())
    }

    pub(super) fn part(self, rows: Range<usize>) -> Self {
        Self { start: rows.start, end: rows.end, ..self }
    }
}

impl From<TableId> for Span {
    fn from(table: TableId) -> Self {
        Self { table, start: 0, end: usize::MAX }
    }
}

#[derive(Default)]
pub(super) struct Selection {
    terms: Vec<(ComponentId, Mode)>,
    watchers: Vec<Watcher>,
    /// Whether a transient component makes each row a chunk of its own.
    scattered: bool,
    tables: Matched<Span>,
    picked: Vec<Span>,
    fresh: Vec<bool>,
}

impl Selection {
    /// Must follow the making of the body, which registers the parameters' components.
    pub(super) fn new(signature: &Signature<'_>, setup: &mut Setup<'_>) -> Self {
        let mut selection = Self::default();
        let shapes = signature.parameters.iter().map(|parameter| &parameter.shape);
        for claim in shapes.filter(|shape| shape.has_rows()).flat_map(|shape| shape.access.claims())
        {
            selection.terms.push((setup.world.storage.id_by_type(claim.facts.id), claim.mode));
        }
        for filter in signature.filters {
            let component = filter.component.expect("the signature was validated");
            let id = setup.world.storage.register_type(&component);
            selection.terms.push((id, filter.mode));
            selection
                .watchers
                .extend(filter.watch.flatten().map(|watch| watch.begin(&component, setup)));
        }
        selection.scattered = selection.terms.iter().any(|(id, _)| id.is_loose());
        selection
    }

    /// The chunks for this run. No two overlap, and every row in them matches.
    #[inline]
    pub(super) fn spans(&mut self, world: &World) -> &[Span] {
        let terms = &self.terms;
        self.tables.refresh(&world.storage, |table| {
            terms.iter().all(|&(id, mode)| id.is_loose() || mode.admits(table.has(id)))
        });
        if self.scattered || !self.watchers.is_empty() {
            self.pick(world);
            &self.picked
        } else {
            self.tables.in_sight(&world.storage)
        }
    }

    fn pick(&mut self, world: &World) {
        self.picked.clear();
        for &whole in self.tables.in_sight(&world.storage) {
            let table = world.storage.table(whole.table);
            self.fresh.clear();
            self.fresh.resize(table.len(), self.watchers.is_empty());
            for watcher in &self.watchers {
                watcher.mark_fresh(world, table, &mut self.fresh);
            }
            let mut start = 0;
            for run in self.fresh.chunk_by(|a, b| a == b && !self.scattered) {
                if run[0] && (!self.scattered || matches(&self.terms, &world.storage, table, start))
                {
                    self.picked.push(whole.part(start..start + run.len()));
                }
                start += run.len();
            }
        }
    }

    /// Notes the rows as seen. It follows the run, so a system does not see its own writes.
    #[inline]
    pub(super) fn note_seen(&self, world: &mut World) {
        for watcher in &self.watchers {
            watcher.note_seen(world, &self.picked);
        }
    }
}

fn matches(terms: &[(ComponentId, Mode)], storage: &Storage, table: &Table, row: usize) -> bool {
    terms.iter().all(|&(id, mode)| mode.admits(storage.has(id, table, row)))
}
