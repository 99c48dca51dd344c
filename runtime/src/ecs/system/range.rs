//! A range of rows with its columns' addresses resolved: what a system's loop is given.
#![expect(unsafe_code, reason = "addresses are kept between runs, and go to other threads")]

use std::ops::Range;
use std::ptr::NonNull;

use crate::ecs::entity::Realm;
use crate::ecs::storage::{TableId, WriteLog};

/// The address of one parameter's first value; `None` if the rows have no such component.
#[derive(Clone, Copy, Debug)]
pub(super) struct BaseAddress(pub(super) Option<NonNull<u8>>);

/// The write log of a column that a system takes by `&mut`.
pub(super) struct LogAddress(pub(super) NonNull<WriteLog>);

/// Consecutive rows of one table: one chunk. It is never empty.
#[derive(Clone, Copy, Debug)]
pub struct RowRange {
    pub(crate) table: TableId,
    start: u32,
    len: u32,
    /// How many values lie between each base address and the first row's value.
    offset: u32,
    /// One for each parameter. They belong to the system's `Selection`, and last until its next use.
    bases: NonNull<BaseAddress>,
}

// SAFETY: these are only addresses, and following one takes an `unsafe` of its own.
unsafe impl Send for BaseAddress {}
// SAFETY: as above.
unsafe impl Send for LogAddress {}
// SAFETY: as above.
unsafe impl Send for RowRange {}
// SAFETY: as above.
unsafe impl Sync for RowRange {}

#[expect(clippy::cast_possible_truncation, reason = "there are fewer than 2^31 entities")]
impl RowRange {
    /// What the parameters of a system without rows are given. None of them looks at it.
    pub(super) const NONE: Self = Self::whole(TableId::empty(Realm::Simulation), 0);

    /// All the rows of a table. It has no addresses until it is given to [`attach`](Self::attach).
    pub(super) const fn whole(table: TableId, len: usize) -> Self {
        Self { table, start: 0, len: len as u32, offset: 0, bases: NonNull::dangling() }
    }

    /// Points each range at its share of `bases`, which has `parameters` addresses for each.
    pub(super) fn attach(ranges: &mut [Self], bases: &[BaseAddress], parameters: usize) {
        for (range, bases) in ranges.iter_mut().zip(bases.chunks(parameters)) {
            (range.bases, range.offset) = (NonNull::from_ref(bases).cast(), 0);
        }
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(crate) fn rows(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }

    /// The same table, narrowed to `rows`, which must be within this range.
    #[inline]
    pub(super) fn part(self, rows: Range<usize>) -> Self {
        let (start, len) = (rows.start as u32, rows.len() as u32);
        Self { start, len, offset: self.offset + (start - self.start), ..self }
    }

    /// The same rows, in ranges of at most `len`.
    #[inline]
    pub(super) fn blocks(self, len: usize) -> impl Iterator<Item = Self> {
        let end = self.rows().end;
        self.rows().step_by(len).map(move |start| self.part(start..end.min(start + len)))
    }

    /// The rows' values for one parameter, if they have that component.
    ///
    /// # Safety
    /// The range must come from the system's last selection, and `parameter` must take a `C`.
    #[inline]
    pub(super) unsafe fn values<C>(self, parameter: usize) -> Option<NonNull<[C]>> {
        // SAFETY: there is a base for each parameter, and the rows are in its column.
        let first = unsafe { self.bases.add(parameter).read().0?.cast().add(self.offset as usize) };
        Some(NonNull::slice_from_raw_parts(first, self.len()))
    }
}
