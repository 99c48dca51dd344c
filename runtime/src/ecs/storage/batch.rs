//! Spawns many rows of one kind, at little more than the cost of writing their values.
#![expect(unsafe_code, reason = "a batch writes its rows first and counts them once")]

use super::Storage;
use super::bundle::Parts;
use super::table::{InsertEdge, TableId};
use crate::ecs::entity::{Entity, Ids, Realm};

impl Storage {
    /// Makes a row for each bundle, which must be plain, and returns their ids.
    pub(crate) fn spawn_batch<P: Parts>(
        &mut self,
        mut bundles: impl Iterator<Item = P>,
        ids: &mut Ids,
    ) -> &[Entity] {
        assert!(P::IS_PLAIN);
        let edge = self.insert_edge::<P>(TableId::empty(Realm::Simulation));
        let target = edge.target;
        self.activate(target);
        let (table, parts) = (&mut self.tables[target.index()], &self.inserted[edge.bundle].ids);
        let (first, promised) = (table.len(), bundles.size_hint().0);
        assert!(promised <= ids.room(), "a world holds fewer than 2^31 entities");
        // The fast path needs a column for each part: none may be sparse, or come twice.
        if parts.len() == table.columns.len() {
            let columns = P::take_columns(table, &mut parts.iter());
            let mut batch = Batch::<P> { storage: self, edge, ids, columns, rows: 0 };
            Batch::<P>::stage(&mut batch.columns, &mut batch.rows, &mut bundles, promised);
            drop(batch);
            if self.table(target).len() < first + promised {
                return &self.table(target).entities[first..];
            }
        }
        bundles.for_each(|parts| self.push(edge, ids.take(), parts));
        &self.table(target).entities[first..]
    }
}

/// A table's columns, taken out so that filling them is a plain loop. Dropping this puts them back
/// and gives the new rows their ids, so an iterator that panics leaves whole rows.
struct Batch<'a, P: Parts> {
    storage: &'a mut Storage,
    edge: InsertEdge,
    ids: &'a mut Ids,
    columns: P::Columns,
    /// How many rows have been written past the columns' lengths.
    rows: usize,
}

impl<P: Parts> Batch<'_, P> {
    /// Stages up to `most` rows.
    ///
    /// A function of its own, since the optimiser then knows that the arguments do not alias, and
    /// keeps them in registers.
    #[inline(never)]
    fn stage(
        columns: &mut P::Columns,
        rows: &mut usize,
        bundles: &mut impl Iterator<Item = P>,
        most: usize,
    ) {
        P::reserve(columns, most);
        while *rows < most
            && let Some(parts) = bundles.next()
        {
            // SAFETY: `most` rows are reserved.
            unsafe { parts.stage(columns, *rows) };
            *rows += 1;
        }
    }
}

impl<P: Parts> Drop for Batch<'_, P> {
    fn drop(&mut self) {
        let (target, parts) = (self.edge.target, &self.storage.inserted[self.edge.bundle].ids);
        let table = &mut self.storage.tables[target.index()];
        let first = table.len();
        // SAFETY: `rows` counts the rows that were staged.
        unsafe { P::commit(&mut self.columns, self.rows, table, &mut parts.iter()) };
        self.ids.take_many(self.rows, &mut table.entities);
        self.storage.locate_rows(target, first);
    }
}
