//! The cursor over changes: which rows of a table may differ from what a reader last saw.
//!
//! A reader keeps a [`Checkpoint`] between its runs, and opens a [`ChangeCursor`] at it for each run.
//! The cursor knows the rules of the write logs (`writes`): a row that was given another entity has
//! changed in every column, and a type with interior mutability can change without being marked.
//!
//! It finds whole blocks, so a row that it finds may well be unchanged. It never finds a row that is
//! gone: removing the last row of a table marks nothing, so a reader that keeps something for each
//! row must also compare lengths, as [`BlockSums`] does. Nothing here allocates but `BlockSums`.

use std::ops::Range;

use super::writes::{BLOCK, Checkpoint, WriteLog, WriteVersion, for_each_written};
use super::{ComponentId, Storage, Table};

/// The writes to one storage after a [`Checkpoint`].
#[derive(Clone, Copy)]
pub(crate) struct ChangeCursor<'s> {
    storage: &'s Storage,
    since: WriteVersion,
}

impl<'s> ChangeCursor<'s> {
    /// For a reader that skips rows to save work. In the mode that skips nothing it finds every row.
    #[inline]
    pub(crate) fn since(storage: &'s Storage, checkpoint: Checkpoint) -> Self {
        Self { storage, since: storage.clock.since(checkpoint) }
    }

    /// Like [`since`](Self::since), and moves the reader's checkpoint to the present.
    #[inline]
    pub(crate) fn advance(storage: &'s Storage, checkpoint: &mut Checkpoint) -> Self {
        Self::since(storage, std::mem::replace(checkpoint, storage.clock.checkpoint()))
    }

    /// For a reader whose result depends on which rows were marked. It ignores the mode.
    pub(crate) fn exact(storage: &'s Storage, checkpoint: Checkpoint) -> Self {
        Self { storage, since: storage.clock.version_at(checkpoint) }
    }

    /// Whether it finds every row, as it does in a reader's first run.
    #[inline]
    pub(crate) fn finds_all(self) -> bool {
        self.since == WriteVersion::BEGINNING
    }

    /// Whether a value in the column at a position in the table was borrowed mutably.
    #[inline]
    pub(crate) fn is_borrowed(self, table: &Table, index: usize) -> bool {
        table.column_writes[index].is_written(self.since)
    }

    /// The rows that may hold another entity.
    #[inline]
    pub(crate) fn entities(self, table: &Table) -> ChangedRows<'_> {
        ChangedRows { logs: [(&table.row_writes, self.since); 2], len: table.len() }
    }

    /// The rows that may hold another entity, or another value of a component. `None` if the table
    /// has no column for the component.
    #[inline]
    pub(crate) fn component(self, table: &Table, id: ComponentId) -> Option<ChangedRows<'_>> {
        Some(self.rows(table, table.writes(id)?, self.storage.types[id].is_frozen))
    }

    /// [`component`](Self::component) for the column at a position in the table.
    #[inline]
    pub(crate) fn column(self, table: &Table, index: usize) -> ChangedRows<'_> {
        self.known_column(table, index, self.storage.types[table.components[index]].is_frozen)
    }

    /// [`column`](Self::column) for a reader that has kept the `is_frozen` of the column's type.
    #[inline]
    pub(crate) fn known_column(
        self,
        table: &Table,
        index: usize,
        is_frozen: bool,
    ) -> ChangedRows<'_> {
        self.rows(table, &table.column_writes[index], is_frozen)
    }

    #[inline]
    fn rows<'t>(self, table: &'t Table, writes: &'t WriteLog, is_frozen: bool) -> ChangedRows<'t> {
        let since = if is_frozen { self.since } else { WriteVersion::BEGINNING };
        ChangedRows { logs: [(writes, since), (&table.row_writes, self.since)], len: table.len() }
    }
}

/// The rows of one table that a [`ChangeCursor`] has found.
#[derive(Clone, Copy)]
pub(crate) struct ChangedRows<'t> {
    logs: [(&'t WriteLog, WriteVersion); 2],
    len: usize,
}

impl ChangedRows<'_> {
    /// Whether there may be any. It takes constant time.
    #[inline]
    pub(crate) fn any(self) -> bool {
        self.logs.iter().any(|(log, since)| log.is_written(*since))
    }

    /// Leaves out the rows from `len` on.
    #[inline]
    pub(crate) fn below(self, len: usize) -> Self {
        Self { len: self.len.min(len), ..self }
    }

    /// Gives `found` ascending ranges that do not touch. Each begins at a block's first row.
    #[inline]
    pub(crate) fn for_each(self, found: impl FnMut(Range<usize>)) {
        for_each_written(self.logs, self.len, found);
    }
}

/// A wrapping sum over the rows of one table, kept by block so that unchanged rows cost nothing.
#[derive(Default)]
pub(crate) struct BlockSums {
    blocks: Vec<u64>,
    total: u64,
    /// The rows that the table had at the last refresh.
    len: usize,
}

impl BlockSums {
    #[inline]
    pub(crate) fn total(&self) -> u64 {
        self.total
    }

    /// Calls `sum` for the rows of each block that has changed since the last refresh. After an
    /// error the total is wrong, and the next refresh needs a cursor that finds every row.
    pub(crate) fn refresh<E>(
        &mut self,
        changed: ChangedRows<'_>,
        sum: &dyn Fn(Range<usize>) -> Result<u64, E>,
    ) -> Result<(), E> {
        let (len, blocks) = (changed.len, changed.len.div_ceil(BLOCK));
        let dropped = self.blocks.iter().skip(blocks);
        self.total = dropped.fold(self.total, |total, sum| total.wrapping_sub(*sum));
        self.blocks.resize(blocks, 0);
        // Rows that were removed from the end mark nothing, but they change the last block.
        let has_shrunk = len < std::mem::replace(&mut self.len, len);
        let mut update = |rows: Range<usize>| {
            for start in rows.clone().step_by(BLOCK) {
                let new = sum(start..rows.end.min(start + BLOCK))?;
                let old = std::mem::replace(&mut self.blocks[start / BLOCK], new);
                self.total = self.total.wrapping_sub(old).wrapping_add(new);
            }
            Ok(())
        };
        let mut outcome = if has_shrunk { update(len / BLOCK * BLOCK..len) } else { Ok(()) };
        changed.for_each(|rows| {
            if outcome.is_ok() {
                outcome = update(rows);
            }
        });
        outcome
    }
}
