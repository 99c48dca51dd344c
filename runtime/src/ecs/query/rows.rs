//! Walks the rows that a query matches, one at a time or a chunk at a time.

use std::fmt;
use std::iter::{self, FusedIterator};
use std::marker::PhantomData;
use std::ops::Range;

use super::fetch::{Fetch, Filter, Term};
use crate::ecs::storage::{Holders, Storage, Table, TableId};

/// The start of a chunk, and a row's offset in it.
pub(super) type RowAddress<Q> = (<Q as Term>::Pointers, usize);

/// The entities that a query matches. Each item is what `Q` asks for.
#[must_use = "it is an iterator, and does nothing by itself"]
pub struct Rows<'w, Q: Fetch, F: Filter = ()> {
    storage: &'w Storage,
    ids: (Q::Ids, F::Ids),
    tables: &'w [TableId],
    /// The first row of `tables[0]` that is in no chunk yet.
    next_row: usize,
    /// For a query that needs a sparse component: the entities left to look at, in place of `tables`.
    holders: Holders<'w>,
    /// The present chunk, and which of its rows are left.
    chunk: Option<Q::Pointers>,
    offset: usize,
    len: usize,
    borrow: PhantomData<Q::Item<'w>>,
}

impl<'w, Q: Fetch, F: Filter> Rows<'w, Q, F> {
    /// # Safety
    /// `ids` and `tables` must be those of `storage`, with no table twice. The caller must have the
    /// right to borrow the matching rows as `Q` says, for `'w`, and `Q` must not alias itself.
    #[inline]
    pub(super) unsafe fn new(
        storage: &'w Storage,
        ids: (Q::Ids, F::Ids),
        tables: &'w [TableId],
    ) -> Self {
        let (holders, borrow) = (<(Q, F)>::holders(ids, storage).unwrap_or_default(), PhantomData);
        Self { storage, ids, tables, next_row: 0, holders, chunk: None, offset: 0, len: 0, borrow }
    }

    /// The same entities, as slices of equal length: `&[C]` for `&C`, and so on.
    pub fn chunks(self) -> Chunks<'w, Q, F> {
        Chunks(self)
    }

    /// Moves on to the next chunk if this one is used up.
    #[inline]
    fn current(&mut self) -> Option<Q::Pointers> {
        while self.offset == self.len {
            let (table, Range { start: row, end }) = self.next_candidates()?;
            if row < end
                && !<(Q, F)>::hides(table)
                && let Some((chunk, _)) = <(Q, F)>::pointers(self.ids, self.storage, table, row)
            {
                Q::mark_written(self.ids.0, self.storage, table, row..end);
                (self.chunk, self.offset, self.len) = (Some(chunk), 0, end - row);
            }
        }
        self.chunk
    }

    /// The next rows of which either all match or none does.
    #[inline]
    fn next_candidates(&mut self) -> Option<(&'w Table, Range<usize>)> {
        if const { <(Q, F)>::NEEDS_SPARSE } {
            let at = self.holders.find_map(|entity| self.storage.locate_any(entity))?;
            return Some((self.storage.table(at.table), at.row()..at.row() + 1));
        }
        let (&table, rest) = self.tables.split_first()?;
        let (table, row) = (self.storage.table(table), self.next_row);
        let by_row = <(Q, F)>::has_sparse(self.ids) && <(Q, F)>::matches_table(self.ids, table);
        let end = if by_row { table.len().min(row + 1) } else { table.len() };
        (self.tables, self.next_row) =
            if end == table.len() { (rest, 0) } else { (self.tables, end) };
        Some((table, row..end))
    }

    /// Where the next row is, without borrowing it.
    #[inline]
    fn next_address(&mut self) -> Option<RowAddress<Q>> {
        let chunk = self.current()?;
        self.offset += 1;
        Some((chunk, self.offset - 1))
    }

    /// Where each row is, with each row that comes after it.
    pub(super) fn pair_addresses(mut self) -> impl Iterator<Item = (RowAddress<Q>, RowAddress<Q>)> {
        let with_later = move || {
            let first = self.next_address()?;
            let mut later = Self { holders: self.holders.clone(), ..self };
            Some(iter::from_fn(move || Some((first, later.next_address()?))))
        };
        iter::from_fn(with_later).flatten()
    }
}

impl<'w, Q: Fetch, F: Filter> Iterator for Rows<'w, Q, F> {
    type Item = Q::Item<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (chunk, offset) = self.next_address()?;
        // SAFETY: the row is in the chunk and is yielded once; `new` vouched for the borrow.
        Some(unsafe { Q::item(chunk, offset) })
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut total: B, mut add: G) -> B {
        while let Some(chunk) = self.current() {
            for offset in self.offset..self.len {
                // SAFETY: as in `next`.
                total = add(total, unsafe { Q::item(chunk, offset) });
            }
            self.offset = self.len;
        }
        total
    }
}

impl<Q: Fetch, F: Filter> FusedIterator for Rows<'_, Q, F> {}

impl<Q: Fetch, F: Filter> fmt::Debug for Rows<'_, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows").finish_non_exhaustive()
    }
}

/// The chunks that a query matches, from [`Rows::chunks`]. None is empty.
#[must_use = "it is an iterator, and does nothing by itself"]
pub struct Chunks<'w, Q: Fetch, F: Filter = ()>(Rows<'w, Q, F>);

impl<'w, Q: Fetch, F: Filter> Iterator for Chunks<'w, Q, F> {
    type Item = Q::Slices<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let chunk = self.0.current()?;
        let offset = std::mem::replace(&mut self.0.offset, self.0.len);
        // SAFETY: these rows are in the chunk and are yielded once; `Rows::new` vouched for the borrow.
        Some(unsafe { Q::slices(chunk, offset, self.0.len - offset) })
    }
}

impl<Q: Fetch, F: Filter> FusedIterator for Chunks<'_, Q, F> {}

impl<Q: Fetch, F: Filter> fmt::Debug for Chunks<'_, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks").finish_non_exhaustive()
    }
}
