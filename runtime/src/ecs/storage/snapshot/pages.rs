//! The copy of one column, cut into pages that snapshots share.

use std::ops::Range;
use std::sync::Arc;

use crate::base::lists::grow_to;
use crate::base::spares::{Contents, Held, Reusable, Spares};
use crate::ecs::entity::Entity;
use crate::ecs::storage::Column;
use crate::ecs::storage::column::clone_onto;
use crate::ecs::storage::writes::{BLOCK, WriteLog, WriteVersion, for_each_written};

/// The rows in a page. Smaller pages would share more, and cost more for each row that is copied.
const PAGE: usize = 4 * BLOCK;

/// A table's ids, or one of its columns. A page is a short one of the same kind.
pub(super) trait Rows: Reusable {
    fn len(&self) -> usize;
    fn new_empty(&self) -> Self;
    /// Drops the rows of `target` from `len` on, and makes room for that many.
    fn fit(&self, len: usize, target: &mut Self);
    /// Clones `rows` onto the rows of `target` from `first` on, and adds those that it lacks.
    fn copy_rows(&self, rows: Range<usize>, target: &mut Self, first: usize);
}

impl Reusable for Vec<Entity> {}

impl Reusable for Column {
    fn vacate(&mut self) {
        self.clear();
    }
}

impl Rows for Vec<Entity> {
    fn len(&self) -> usize {
        self.len()
    }

    fn new_empty(&self) -> Self {
        Self::new()
    }

    fn fit(&self, len: usize, target: &mut Self) {
        target.truncate(len);
        target.reserve(len - target.len());
    }

    fn copy_rows(&self, rows: Range<usize>, target: &mut Self, first: usize) {
        clone_onto(&self[rows], target, first, <[_]>::copy_from_slice, Self::extend_from_slice);
    }
}

impl Rows for Column {
    fn len(&self) -> usize {
        (**self).len()
    }

    fn new_empty(&self) -> Self {
        (**self).new_empty()
    }

    fn fit(&self, len: usize, target: &mut Self) {
        (**self).fit(len, target);
    }

    fn copy_rows(&self, rows: Range<usize>, target: &mut Self, first: usize) {
        (**self).copy_rows(rows, target, first);
    }
}

/// The rows that are to be copied, and when they were written.
pub(super) struct Source<'a, R> {
    pub(super) rows: &'a R,
    pub(super) len: usize,
    /// Each with the version at which the snapshot that is being overwritten was taken.
    pub(super) logs: [(&'a WriteLog, WriteVersion); 2],
    /// The version at which the latest snapshot was taken, which is never earlier.
    pub(super) latest: WriteVersion,
}

impl<R: Rows> Source<'_, R> {
    /// Whether `page` of the latest snapshot still equals `rows`.
    fn is_current(&self, page: &R, rows: &Range<usize>) -> bool {
        let is_written =
            |row| self.logs.iter().any(|(log, _)| log.is_row_written(row, self.latest));
        !rows.clone().step_by(BLOCK).any(is_written) && page.len() == rows.len()
    }

    fn write_page(&self, rows: Range<usize>, page: &mut R, contents: Contents) {
        let is_written = |block: &Range<usize>| {
            self.logs.iter().any(|(log, since)| log.is_row_written(block.start, *since))
        };
        if page.len() != rows.len() {
            self.rows.fit(rows.len(), page);
        }
        if contents == Contents::Arbitrary || blocks(rows.clone()).all(|block| is_written(&block)) {
            return self.rows.copy_rows(rows, page, 0);
        }
        // A row that the page lacks has been added since, so its block is among these.
        for block in blocks(rows).filter(is_written) {
            self.rows.copy_rows(block.clone(), page, block.start % PAGE);
        }
    }
}

/// Cuts `rows`, which begins at a block's first row, into blocks.
pub(super) fn blocks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(BLOCK).map(move |start| start..rows.end.min(start + BLOCK))
}

/// Every page but the last is full. A page is missing only after a `Clone` has panicked.
pub(super) struct Pages<R> {
    pages: Vec<Held<R>>,
    len: usize,
}

impl<R> Default for Pages<R> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<R> Clone for Pages<R> {
    fn clone(&self) -> Self {
        Self { pages: self.pages.clone(), len: self.len }
    }
}

impl<R: Rows> Pages<R> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn page(&self, number: usize) -> &R {
        self.pages[number].as_ref().expect("the snapshot is whole")
    }

    pub(super) fn clear(&mut self, spares: &mut Spares<R>) {
        self.resize(0, spares);
        self.len = 0;
    }

    fn resize(&mut self, pages: usize, spares: &mut Spares<R>) {
        if pages < self.pages.len() {
            self.pages.drain(pages..).for_each(|page| spares.release(page));
        } else if self.pages.is_empty() {
            // Most tables need one page, for which a `Vec` would reserve four.
            self.pages.reserve_exact(pages);
        }
        grow_to(&mut self.pages, pages);
    }

    /// Whether `source` may differ from this copy of it.
    #[inline]
    pub(super) fn is_outdated(&self, source: &Source<'_, R>) -> bool {
        self.len != source.len || source.logs.iter().any(|(log, since)| log.is_written(*since))
    }

    /// Makes this and `latest` equal to `source`. An outdated page is taken from `latest` if that one
    /// is current, and is otherwise copied.
    pub(super) fn capture(
        &mut self,
        source: &Source<'_, R>,
        latest: &mut Self,
        spares: &mut Spares<R>,
    ) {
        let len = source.len;
        self.resize(len.div_ceil(PAGE), spares);
        latest.resize(len.div_ceil(PAGE), spares);
        // Removing the last rows marks nothing, so the page that held them is always visited.
        let kept = if self.len == len { len } else { self.len.min(len) / PAGE * PAGE };
        let mut next = 0;
        let mut update = |written: Range<usize>| {
            for number in next.max(written.start / PAGE)..written.end.div_ceil(PAGE) {
                let rows = number * PAGE..len.min((number + 1) * PAGE);
                let (held, latest) = (&mut self.pages[number], &mut latest.pages[number]);
                if latest.as_ref().is_some_and(|page| source.is_current(page, &rows)) {
                    spares.share(held, latest.as_ref());
                } else {
                    let write = |page: &mut R, contents| source.write_page(rows, page, contents);
                    spares.overwrite(held, latest, || source.rows.new_empty(), write);
                }
                next = number + 1;
            }
        };
        for_each_written(source.logs, kept, &mut update);
        if kept < len {
            update(kept..len);
        }
        self.len = len;
    }

    /// Cuts `rows` at the ends of pages. Each piece comes with its page, and its rows within that.
    pub(super) fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = Piece<'_, R>> {
        let numbers =
            if rows.is_empty() { 0..0 } else { rows.start / PAGE..rows.end.div_ceil(PAGE) };
        numbers.map(move |number| {
            let start = number * PAGE;
            let (first, end) = (rows.start.max(start), rows.end.min(start + PAGE));
            Piece { page: self.page(number), within: first - start..end - start, first }
        })
    }

    /// Clones `rows` onto the same rows of `target`, and adds those that it lacks.
    pub(super) fn copy_rows(&self, rows: Range<usize>, target: &mut R) {
        for Piece { page, within, first } in self.pieces(rows) {
            page.copy_rows(within, target, first);
        }
    }

    /// Makes `target` as long as this, by dropping its last values or cloning the missing ones.
    pub(super) fn match_length(&self, target: &mut R) {
        let len = target.len();
        if len != self.len {
            self.page(0).fit(self.len, target);
            self.copy_rows(len..self.len, target);
        }
    }

    /// Comes to hold the pages of `source`, and gives `found` each that it did not hold already.
    pub(super) fn follow(&mut self, source: &Self, mut found: impl FnMut(&R)) {
        self.pages.resize_with(source.pages.len(), || None);
        for (own, page) in self.pages.iter_mut().zip(&source.pages) {
            if own.as_ref().map(Arc::as_ptr) != page.as_ref().map(Arc::as_ptr) {
                own.clone_from(page);
                page.as_deref().into_iter().for_each(&mut found);
            }
        }
        self.len = source.len;
    }
}

impl Pages<Vec<Entity>> {
    /// The ids of the block that begins at `row`, if it is full.
    pub(super) fn full_block(&self, row: usize) -> Option<&[Entity; BLOCK]> {
        self.pages.get(row / PAGE)?.as_ref()?.get(row % PAGE..)?.first_chunk()
    }
}

/// Some rows that lie in one page.
pub(super) struct Piece<'a, R> {
    pub(super) page: &'a R,
    pub(super) within: Range<usize>,
    /// The table's row at which it begins.
    pub(super) first: usize,
}
