//! Spawns many rows of one kind, at little more than the cost of writing their values.
#![expect(unsafe_code, reason = "a batch writes its rows first and counts them once")]

use super::Storage;
use super::bundle::Parts;
use super::table::Addition;
use crate::entity::{Entity, Ids, Realm};

impl Storage {
    /// Makes a row for each bundle, and returns their ids.
    pub(crate) fn spawn_batch<P: Parts>(
        &mut self,
        mut bundles: impl Iterator<Item = P>,
        ids: &mut Ids,
    ) -> &[Entity] {
        let addition = self.addition::<P>(Self::bare_table(Realm::Simulation));
        let target = addition.target;
        self.touch(target);
        let (table, parts) = (&mut self.tables[target.index()], &self.parts[addition.parts]);
        let (first, promised) = (table.len(), bundles.size_hint().0);
        assert!(promised <= ids.room(), "a world holds fewer than 2^31 entities");
        // Otherwise a part is transient, or comes twice.
        if parts.len() == table.columns.len() {
            let columns = P::lend(table, &mut parts.iter());
            Batch::<P> { storage: self, addition, ids, columns, rows: 0 }
                .fill(&mut bundles, promised);
            if self.table(target).len() < first + promised {
                return &self.table(target).entities[first..];
            }
        }
        bundles.for_each(|parts| self.push(addition, ids.take(), parts));
        &self.table(target).entities[first..]
    }
}

/// A table's columns, taken out so that filling them is a plain loop. Dropping this puts them back
/// and gives the new rows their ids, so an iterator that panics leaves whole rows.
struct Batch<'a, P: Parts> {
    storage: &'a mut Storage,
    addition: Addition,
    ids: &'a mut Ids,
    columns: P::Columns,
    /// How many rows are staged.
    rows: usize,
}

impl<P: Parts> Batch<'_, P> {
    /// Stages up to `most` rows.
    fn fill(&mut self, bundles: &mut impl Iterator<Item = P>, most: usize) {
        P::reserve(&mut self.columns, most);
        Self::stage(&mut self.columns, &mut self.rows, bundles, most);
    }

    /// As separate arguments, these are known not to be written over, and so stay in registers.
    #[inline(never)]
    fn stage(
        columns: &mut P::Columns,
        rows: &mut usize,
        bundles: &mut impl Iterator<Item = P>,
        most: usize,
    ) {
        while *rows < most
            && let Some(parts) = bundles.next()
        {
            // SAFETY: `fill` has reserved `most` rows.
            unsafe { parts.stage(columns, *rows) };
            *rows += 1;
        }
    }
}

impl<P: Parts> Drop for Batch<'_, P> {
    fn drop(&mut self) {
        let (target, parts) = (self.addition.target, &self.storage.parts[self.addition.parts]);
        let table = &mut self.storage.tables[target.index()];
        let first = table.len();
        // SAFETY: `rows` counts the rows that were staged.
        unsafe { P::commit(&mut self.columns, self.rows) };
        P::give_back(&mut self.columns, table, &mut parts.iter());
        self.ids.take_many(self.rows, &mut table.entities);
        self.storage.locate_rows(target, first);
    }
}
