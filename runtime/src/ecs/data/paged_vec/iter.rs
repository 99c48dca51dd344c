//! Iterates over a [`PagedVec`], one page at a time.

use std::iter::FusedIterator;
use std::ops::Range;
use std::slice;

use super::{GROUP, PagedVec};

/// The items of a [`PagedVec`], from [`PagedVec::iter`].
pub struct PagedIter<'a, T> {
    list: &'a PagedVec<T>,
    /// What is left of the pages that each end has begun.
    front: slice::Iter<'a, T>,
    back: slice::Iter<'a, T>,
    /// The numbers of the pages that neither has.
    pages: Range<usize>,
}

impl<T> PagedVec<T> {
    fn page_items(&self, number: usize) -> slice::Iter<'_, T> {
        self.groups[number / GROUP].parts[number % GROUP].parts.iter()
    }
}

impl<'a, T> PagedIter<'a, T> {
    pub(super) fn new(list: &'a PagedVec<T>) -> Self {
        let pages = 0..list.len.div_ceil(PagedVec::<T>::PAGE);
        Self { list, front: [].iter(), back: [].iter(), pages }
    }
}

impl<'a, T> Iterator for PagedIter<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        self.front.next().or_else(|| {
            let Some(number) = self.pages.next() else { return self.back.next() };
            self.front = self.list.page_items(number);
            self.front.next()
        })
    }

    /// Passes over whole pages, so that `skip` reaches a row of a map at once.
    fn nth(&mut self, mut n: usize) -> Option<&'a T> {
        while n >= self.front.len() {
            n -= self.front.len();
            self.front = [].iter();
            // Only the list's last page may be short, so it is never passed over unseen.
            let whole = (n / PagedVec::<T>::PAGE).min(self.pages.len().saturating_sub(1));
            n -= whole * PagedVec::<T>::PAGE;
            let Some(number) = self.pages.nth(whole) else { return self.back.nth(n) };
            self.front = self.list.page_items(number);
        }
        self.front.nth(n)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let first_item = |page: usize| self.list.len.min(page * PagedVec::<T>::PAGE);
        let between = first_item(self.pages.end) - first_item(self.pages.start);
        let len = self.front.len() + between + self.back.len();
        (len, Some(len))
    }

    /// A loop for each page, which the compiler can vectorise.
    #[inline]
    fn fold<B, F: FnMut(B, &'a T) -> B>(self, init: B, fold: F) -> B {
        let between = self.pages.flat_map(|number| self.list.page_items(number));
        self.front.chain(between).chain(self.back).fold(init, fold)
    }
}

impl<'a, T> DoubleEndedIterator for PagedIter<'a, T> {
    #[inline]
    fn next_back(&mut self) -> Option<&'a T> {
        self.back.next_back().or_else(|| {
            let Some(number) = self.pages.next_back() else { return self.front.next_back() };
            self.back = self.list.page_items(number);
            self.back.next_back()
        })
    }
}

impl<T> ExactSizeIterator for PagedIter<'_, T> {}

impl<T> FusedIterator for PagedIter<'_, T> {}

impl<T> Clone for PagedIter<'_, T> {
    fn clone(&self) -> Self {
        let (front, back, pages) = (self.front.clone(), self.back.clone(), self.pages.clone());
        Self { list: self.list, front, back, pages }
    }
}
