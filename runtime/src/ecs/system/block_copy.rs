//! Lets other work be interleaved with a system's rows, so that both make one pass over memory.
#![expect(unsafe_code, reason = "the side copy goes through raw pointers")]

use std::mem::MaybeUninit;

use super::range::RowRange;
use crate::base::cpu::prefetch;
use crate::ecs::storage::Storage;

/// Cuts a system's rows into blocks, and does work of its own before and during each.
pub(crate) trait BlockCopy {
    /// Called when the system is about to get `rows`. It returns how many of them, at least one,
    /// make the next block, and a copy of as many values to make beside them.
    ///
    /// # Safety
    /// The rows must exist in `storage`, and no component may be borrowed during the call. The side
    /// copy is valid only for that block, and must not overlap anything that the system borrows.
    unsafe fn before_block(
        &mut self,
        storage: &Storage,
        rows: RowRange,
    ) -> (usize, Option<SideCopy>);
}

/// The same work for a system that runs as jobs, each of which does it for its own rows.
pub(crate) trait RowCopy: Sync {
    /// # Safety
    /// The rows must exist in `storage`, and nothing may borrow the values that are read or written.
    unsafe fn copy(&self, storage: &Storage, rows: RowRange);
}

type ValueBytes = MaybeUninit<[u8; SideCopy::SIZE]>;

/// A copy that a system's loop makes on the side, one value for each row.
///
/// The loop mostly waits for its arithmetic, so these loads and stores cost it next to nothing.
#[derive(Clone, Copy)]
pub struct SideCopy {
    from: *const ValueBytes,
    to: *mut ValueBytes,
}

impl SideCopy {
    /// The bytes in a value. It is fixed so that the copy is one instruction.
    pub(crate) const SIZE: usize = 32;

    pub(crate) fn new(from: *const u8, to: *mut u8) -> Self {
        Self { from: from.cast(), to: to.cast() }
    }

    /// # Safety
    /// `row` must be within the block that the copy was made for.
    #[inline(always)]
    pub(super) unsafe fn copy(self, row: usize) {
        const ROWS_AHEAD: usize = 40;
        prefetch(self.from.wrapping_add(row + ROWS_AHEAD));
        prefetch(self.to.wrapping_add(row + ROWS_AHEAD));
        // SAFETY: the hook has promised that both hold a value for each row of the block.
        unsafe { self.to.add(row).copy_from_nonoverlapping(self.from.add(row), 1) };
    }
}
