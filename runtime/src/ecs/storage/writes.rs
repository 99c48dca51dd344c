//! Write versions: how work skips the rows that nothing could have written.
//!
//! The storage has a clock. Whatever hands out mutable access to rows first *marks* them with the
//! clock's present version, whether or not they are then changed: a system marks the columns that it
//! takes by `&mut`, and `get_mut` marks one row. Whatever wants to skip takes a [`Checkpoint`], which
//! advances the clock, and next time visits only the rows with a later version (see `changes`).
//!
//! The clock never goes back. A restore is a write like any other, and marks the rows that it
//! overwrites. So "not marked since" always means "still the same", on any branch of history.
//!
//! The versions are atomic so that they can be set through `&Storage`. Systems that run side by side
//! may mark at once, but all with one version: only the caller's thread takes checkpoints, between jobs.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::stamp::Stamp;

/// How many rows share a version.
pub(crate) const BLOCK: usize = 64;
/// How many blocks share a second version, which lets a search pass over them together.
const GROUP: usize = 16;

/// A reading of a storage's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WriteVersion(u64);

impl WriteVersion {
    /// Every row has been written since this.
    pub(crate) const BEGINNING: Self = Self(0);
}

/// A moment in one storage. With the default, or one of another storage, nothing is skipped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Checkpoint {
    storage: Stamp,
    version: WriteVersion,
}

impl Checkpoint {
    /// A checkpoint of the same storage that skips nothing.
    pub(super) fn rewound(self) -> Self {
        Self { version: WriteVersion::BEGINNING, ..self }
    }
}

pub(crate) struct WriteClock {
    storage: Stamp,
    now: AtomicU64,
    /// False in the mode that skips nothing.
    pub(crate) skips: bool,
}

impl Default for WriteClock {
    fn default() -> Self {
        Self { storage: Stamp::new(), now: AtomicU64::new(1), skips: true }
    }
}

impl WriteClock {
    #[inline]
    pub(crate) fn now(&self) -> WriteVersion {
        WriteVersion(self.now.load(Relaxed))
    }

    /// Separates the writes so far from all that follow.
    #[inline]
    pub(crate) fn checkpoint(&self) -> Checkpoint {
        let version = self.now();
        self.now.store(version.0 + 1, Relaxed);
        Checkpoint { storage: self.storage, version }
    }

    pub(super) fn gave(&self, checkpoint: Checkpoint) -> bool {
        checkpoint.storage == self.storage
    }

    /// Like [`since`](Self::since) for a checkpoint of this storage, even if nothing is to be skipped.
    pub(crate) fn version_at(&self, checkpoint: Checkpoint) -> WriteVersion {
        if self.gave(checkpoint) { checkpoint.version } else { WriteVersion::BEGINNING }
    }

    /// The version to compare rows with, in order to find those written after `checkpoint`.
    #[inline]
    pub(crate) fn since(&self, checkpoint: Checkpoint) -> WriteVersion {
        if self.skips && self.gave(checkpoint) {
            checkpoint.version
        } else {
            WriteVersion::BEGINNING
        }
    }
}

/// When the rows of one column were last marked.
pub(crate) struct WriteLog {
    /// When all of them were.
    all: AtomicU64,
    /// When a single block last was.
    any_block: AtomicU64,
    /// A table of one block has none. A row that has no block here marks the whole column.
    groups: Vec<Group>,
}

#[derive(Default)]
struct Group {
    any_block: AtomicU64,
    blocks: [AtomicU64; GROUP],
}

impl Default for WriteLog {
    fn default() -> Self {
        Self { all: AtomicU64::new(1), any_block: AtomicU64::new(0), groups: Vec::new() }
    }
}

impl WriteLog {
    #[inline]
    pub(crate) fn mark_all(&self, now: WriteVersion) {
        self.all.store(now.0, Relaxed);
    }

    #[inline]
    pub(crate) fn mark(&self, row: usize, now: WriteVersion) {
        let Some(group) = self.groups.get(row / BLOCK / GROUP) else { return self.mark_all(now) };
        // Rows are often marked one after another, and then their block has this version already.
        let block = &group.blocks[row / BLOCK % GROUP];
        if block.load(Relaxed) != now.0 {
            std::hint::cold_path();
            for version in [block, &group.any_block, &self.any_block] {
                version.store(now.0, Relaxed);
            }
        }
    }

    /// Marks `rows` of a column that has `len` rows.
    #[inline]
    pub(crate) fn mark_range(&self, rows: Range<usize>, len: usize, now: WriteVersion) {
        if rows.len() == len {
            return self.mark_all(now);
        }
        (rows.start / BLOCK..rows.end.div_ceil(BLOCK))
            .for_each(|block| self.mark(block * BLOCK, now));
    }

    /// How many rows it can tell apart by block.
    #[inline]
    pub(super) fn capacity(&self) -> usize {
        (self.groups.len() * GROUP * BLOCK).max(BLOCK)
    }

    pub(super) fn grow(&mut self, rows: usize) {
        // Most tables need one group, for which a `Vec` would reserve four.
        self.groups.reserve_exact(usize::from(self.groups.is_empty() && rows <= GROUP * BLOCK));
        self.groups.resize_with(rows.div_ceil(GROUP * BLOCK), Group::default);
    }

    #[inline]
    pub(super) fn last_written(&self) -> WriteVersion {
        WriteVersion(self.all.load(Relaxed).max(self.any_block.load(Relaxed)))
    }

    #[inline]
    pub(crate) fn is_written(&self, since: WriteVersion) -> bool {
        self.last_written() > since
    }

    /// Whether the block of `row` was marked after `since`.
    #[inline]
    pub(super) fn is_row_written(&self, row: usize, since: WriteVersion) -> bool {
        let is_marked = |group: &Group| group.blocks[row / BLOCK % GROUP].load(Relaxed) > since.0;
        self.all.load(Relaxed) > since.0
            || self.groups.get(row / BLOCK / GROUP).is_some_and(is_marked)
    }

    /// One past the last row that may have been marked after `since`, of `capacity` rows.
    pub(super) fn written_end(&self, since: WriteVersion, capacity: usize) -> usize {
        let last = self.groups.iter().rposition(|group| group.any_block.load(Relaxed) > since.0);
        let end = last.map_or(0, |group| (group + 1) * GROUP * BLOCK);
        if self.all.load(Relaxed) > since.0 { capacity } else { end }
    }

    /// A bit for each block of a group that was marked after `since`.
    #[inline]
    fn blocks_written(&self, group: usize, since: WriteVersion) -> u32 {
        match self.groups.get(group) {
            Some(group) if group.any_block.load(Relaxed) > since.0 => {
                let written = group.blocks.iter().rev().map(|block| block.load(Relaxed) > since.0);
                written.fold(0, |bits, written| bits << 1 | u32::from(written))
            }
            _ => 0,
        }
    }
}

/// Finds, among the first `len` rows, those that any of `logs` has marked after its version.
///
/// `found` gets them in ascending ranges that do not touch. Each begins at a block's first row.
#[inline]
pub(crate) fn for_each_written<const N: usize>(
    logs: [(&WriteLog, WriteVersion); N],
    len: usize,
    mut found: impl FnMut(Range<usize>),
) {
    if len == 0 || !logs.iter().any(|(log, since)| log.is_written(*since)) {
        return;
    }
    if logs.iter().any(|(log, since)| log.all.load(Relaxed) > since.0) {
        return found(0..len);
    }
    let searched = logs.map(|(log, since)| log.is_written(since).then_some((log, since)));
    let mut rows = 0..0;
    for group in 0..len.div_ceil(GROUP * BLOCK) {
        let each = searched.iter().flatten().map(|(log, since)| log.blocks_written(group, *since));
        let mut bits = each.fold(0, |all, bits| all | bits);
        while bits != 0 {
            let start = (group * GROUP + bits.trailing_zeros() as usize) * BLOCK;
            bits &= bits - 1;
            if start != rows.end {
                Some(rows).into_iter().filter(|rows| !rows.is_empty()).for_each(&mut found);
                rows = start..start;
            }
            rows.end = len.min(start + BLOCK);
        }
    }
    if !rows.is_empty() {
        found(rows);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_found_are_the_blocks_of_those_marked_after_the_checkpoint() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let (clock, mut log, len) =
                (WriteClock::default(), WriteLog::default(), rng.usize(1..5000));
            log.grow(5000);
            log.mark(rng.usize(..5000), clock.now());
            let since = clock.since(clock.checkpoint());
            let marked: Vec<_> = (0..rng.usize(..40)).map(|_| rng.usize(..5000)).collect();
            for &row in &marked {
                log.mark(row, clock.now());
            }

            let mut found = Vec::new();
            for_each_written([(&log, since)], len, |rows| found.extend(rows));
            let is_marked = |row: &usize| marked.iter().any(|other| other / BLOCK == row / BLOCK);
            assert_eq!(found, (0..len).filter(is_marked).collect::<Vec<_>>());
        }
    }
}
