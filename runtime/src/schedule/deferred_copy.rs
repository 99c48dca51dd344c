//! Fuses `CopyPrev` with the first system that moves transforms.
//!
//! Run by itself, the copy from `LocalTransform` to `PrevTransform` is one pass over memory, and the
//! system that then moves the transforms is a second. So the executor defers the copy. The system
//! gets its rows in blocks, and while it works on one block its loop copies the next.
//!
//! A system that runs as jobs has each job copy its own rows, a block at a time.
//!
//! Whatever could tell that the copy is late has the rest of it flushed first: any other system that
//! writes the one component or borrows the other, the applying of commands, and the end of the tick.
#![expect(unsafe_code, reason = "it copies between two columns of a shared storage")]

use std::any::TypeId;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

use crate::ecs::{
    AccessMode, BlockCopy, Component, ComponentId, DataType, ParamInfo, ParamKind, RowCopy,
    RowFilter, RowRange, SideCopy, Storage, System, Table, TableId, TypeAccess, World,
};
use crate::order::NodeRef;

/// The rows in a block. With 64 the calls cost more, and with 256 the copy of the first block does.
const BLOCK: usize = 128;
const DONE: usize = usize::MAX;
/// More rows than any table has.
const ALL_ROWS: usize = DONE - 1;

/// Whether a system ignores, performs or must flush the deferred copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CopyMode {
    Ignore,
    Fuse,
    Flush,
}

/// A component that is copied to a second one at the start of each tick.
///
/// # Safety
/// Its bytes must be a valid `Target`, which must be another type.
pub(crate) unsafe trait CopiedEachTick: Component + Copy {
    type Target: Component + Copy;

    fn copy(targets: &mut [Self::Target], sources: &[Self]);
}

/// The copy of one component, and how much of it has been made in this tick.
pub(crate) struct DeferredCopy {
    /// The system whose work it is.
    pub(super) system: NodeRef,
    /// Does all of its work but for the tables that it lists, whose every row is to be copied.
    other_work: fn(&mut World, &mut Vec<TableId>),
    source: (TypeId, ComponentId),
    target: (TypeId, ComponentId),
    copy: unsafe fn(&Self, &Table, Range<usize>),
    /// The identity of the world that the ids belong to.
    world: Arc<()>,
    /// The tables whose copy is not complete.
    tables: Vec<TableId>,
    /// By table, how many rows have been copied; [`DONE`] for a table that is not in that list.
    copied: Vec<usize>,
    /// How many more the running block is copying. After a panic they count as not copied.
    in_side_copy: usize,
}

impl DeferredCopy {
    /// `None` if either component is sparse, and so has no column.
    pub(crate) fn new<C: CopiedEachTick>(
        world: &mut World,
        system: NodeRef,
        other_work: fn(&mut World, &mut Vec<TableId>),
    ) -> Option<Self> {
        const { assert!(size_of::<C>() == SideCopy::SIZE) };
        let types = [DataType::of::<C>(), DataType::of::<C::Target>()];
        let [source, target] = types.map(|data| (data.info.id, world.register_component(&data)));
        (!source.1.is_sparse() && !target.1.is_sparse()).then(|| Self {
            system,
            other_work,
            source,
            target,
            copy: Self::copy_rows::<C>,
            world: Arc::clone(&world.identity),
            tables: Vec::new(),
            copied: Vec::new(),
            in_side_copy: 0,
        })
    }

    /// # Safety
    /// The table must be of this copy's world and have these rows, and nothing may borrow them.
    unsafe fn copy_rows<C: CopiedEachTick>(&self, table: &Table, rows: Range<usize>) {
        if let (Some(from), Some(to)) = (table.column(self.source.1), table.column(self.target.1)) {
            // SAFETY: the ids are those of the two types, and the caller vouches for the rows.
            unsafe {
                let targets = slice::from_raw_parts_mut(to.address(rows.start), rows.len());
                C::copy(targets, slice::from_raw_parts(from.address(rows.start), rows.len()));
            }
        }
    }

    /// A system can perform the copy if it takes the source as `&mut` row by row, and
    /// cannot otherwise see that the copy is late.
    pub(super) fn mode_of(&self, system: &System, filters: &[RowFilter]) -> CopyMode {
        let sees_it = |TypeAccess { info, mode }: &TypeAccess| {
            (info.id == self.source.0 && mode.writes())
                || (info.id == self.target.0 && mode.borrows())
        };
        let can_fuse = |param: &&ParamInfo| {
            let mut accesses = param.access.type_accesses();
            matches!(param.kind, ParamKind::Row)
                && system.takes_block_copy()
                && accesses.any(|it| it.info.id == self.source.0 && it.mode == AccessMode::Write)
        };
        let parameters = system.parameters();
        let (fusing, others): (Vec<_>, Vec<_>) = parameters.iter().partition(can_fuse);
        let mut compared = filters.iter().filter_map(RowFilter::compared);
        let must_flush = |param: &ParamInfo| {
            matches!(param.kind, ParamKind::World) || param.access.type_accesses().any(sees_it)
        };
        if others.into_iter().any(must_flush) || compared.any(|info| info.id == self.target.0) {
            CopyMode::Flush
        } else if fusing.is_empty() {
            CopyMode::Ignore
        } else {
            CopyMode::Fuse
        }
    }

    /// Runs in place of the system.
    pub(super) fn begin(&mut self, world: &mut World) {
        // Checked now, since a panic in a `flush` during unwinding would abort.
        world.assert_is(&self.world);
        (self.other_work)(world, &mut self.tables);
        self.copied.resize(world.storage().table_count(), DONE);
        self.tables.iter().for_each(|table| self.copied[table.index()] = 0);
        self.in_side_copy = 0;
    }

    /// Prepares for a system that is about to run. It flushes the copy if the system would see that it
    /// is late, and returns the copy if the system is to perform it.
    #[inline]
    pub(super) fn before_system(
        &mut self,
        mode: CopyMode,
        world: &mut World,
    ) -> Option<&mut dyn BlockCopy> {
        if mode == CopyMode::Flush {
            self.flush(world);
        }
        (mode == CopyMode::Fuse && self.is_pending()).then_some(self)
    }

    /// Whether any of the copy may still be to do.
    #[inline]
    pub(super) fn is_pending(&self) -> bool {
        !self.tables.is_empty()
    }

    /// Records that jobs have copied every row of a table.
    pub(super) fn note_copied(&mut self, table: TableId) {
        if let Some(copied) = self.copied.get_mut(table.index()).filter(|it| **it != DONE) {
            *copied = ALL_ROWS;
        }
    }

    /// Makes what is left of the copy. It must come before any row moves.
    #[inline]
    pub(super) fn flush(&mut self, world: &mut World) {
        while let Some(id) = self.tables.pop() {
            world.assert_is(&self.world);
            let table = world.storage().table(id);
            // The count is missing or stale only if `other_work` panicked.
            let copied =
                self.copied.get_mut(id.index()).map_or(DONE, |it| std::mem::replace(it, DONE));
            let first = if copied == DONE { 0 } else { copied.min(table.len()) };
            // SAFETY: the rows exist, and the world is this copy's and is borrowed mutably.
            unsafe { (self.copy)(self, table, first..table.len()) };
        }
    }
}

impl BlockCopy for DeferredCopy {
    unsafe fn before_block(
        &mut self,
        storage: &Storage,
        range: RowRange,
    ) -> (usize, Option<SideCopy>) {
        let (table, rows) = (storage.table(range.table), range.rows());
        let mut copied = self.copied[range.table.index()];
        // The block before this one has ended, so its side copy is complete.
        copied += std::mem::take(&mut self.in_side_copy);
        self.copied[range.table.index()] = copied;
        let columns = table.column(self.source.1).zip(table.column(self.target.1));
        let Some((from, to)) = columns.filter(|_| copied < rows.end) else {
            return (rows.len(), None);
        };

        // Rows that a filter passed over are copied too, so that one count says what is done.
        let end = if copied > rows.start { copied } else { rows.end.min(rows.start + BLOCK) };
        if copied < end {
            // SAFETY: `begin` checked the world, and the caller vouches for the rest.
            unsafe { (self.copy)(self, table, copied..end) };
        }
        self.copied[range.table.index()] = end;
        // The side copy is of the rows after `end`, which the block does not borrow.
        self.in_side_copy = (end - rows.start).min(rows.end - end);
        let at = end * SideCopy::SIZE;
        match self.in_side_copy {
            0 => (end - rows.start, None),
            len => (len, Some(SideCopy::new(from.address(at), to.address(at)))),
        }
    }
}

impl RowCopy for DeferredCopy {
    unsafe fn copy(&self, storage: &Storage, range: RowRange) {
        let Range { start, end } = range.rows();
        let start = start.max(self.copied[range.table.index()]);
        if start < end {
            // SAFETY: `begin` checked the world, and the caller vouches for the rest.
            unsafe { (self.copy)(self, storage.table(range.table), start..end) };
        }
    }
}
