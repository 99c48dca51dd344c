//! Clones a [`PagedMap`], so that its snapshots share the pages that have not changed between them.
//!
//! A map that is being written owns its pages, so a write takes no atomic operation. It *publishes* a
//! copy of a page when a clone first needs that, and gives later clones the same copy until the page is
//! written. A clone holds only such copies, and takes pages of its own if it is ever written.

use std::sync::{Mutex, PoisonError};

use super::{ABSENT, PAGE, Page, PagedMap, RealmMap};
use crate::base::spares::{Held, Reusable, Spares, TrimTimer};
use crate::base::stamp::{Stamp, Stamper};

/// The pages of a clone. One that has never been used is `None`.
pub(super) struct SharedPages<V> {
    pages: Vec<Held<Page<V>>>,
    /// With this, a write needs no bound on `V`.
    clone: fn(&Page<V>) -> Page<V>,
}

impl<V> SharedPages<V> {
    #[inline]
    pub(super) fn get(&self, number: usize) -> Option<&Page<V>> {
        self.pages.get(number)?.as_deref()
    }

    #[cold]
    pub(super) fn to_owned_pages(&self) -> Vec<Page<V>> {
        self.pages.iter().map(|page| page.as_deref().map_or(Page::EMPTY, self.clone)).collect()
    }
}

/// The copies that a map has given to its clones. Cloning takes `&self`, hence the lock.
pub(super) struct Published<V>(Mutex<Copies<V>>);

struct Copies<V> {
    /// By page, the latest copy, and the stamp of the page that it equals.
    latest: Vec<(Held<Page<V>>, Stamp)>,
    spares: Spares<Page<V>>,
    timer: TrimTimer,
}

impl<V> Default for Published<V> {
    fn default() -> Self {
        let (spares, timer) = (Spares::default(), TrimTimer::default());
        Self(Mutex::new(Copies { latest: Vec::new(), spares, timer }))
    }
}

impl<V: Clone> Copies<V> {
    /// Makes `held` a copy of the page of `source` that has this number.
    fn copy_page(&mut self, source: &RealmMap<V>, number: usize, held: &mut Held<Page<V>>) {
        let Some(page) = source.pages.get(number) else {
            let shared = source.shared.as_ref().and_then(|shared| shared.pages.get(number));
            return self.spares.share(held, shared.and_then(Option::as_ref));
        };
        self.latest.resize_with(source.pages.len(), Default::default);
        let (latest, stamp) = &mut self.latest[number];
        if latest.is_some() && *stamp == source.stamps[number] {
            self.spares.share(held, latest.as_ref());
        } else {
            self.spares.overwrite(held, latest, || Page::EMPTY, |copy, _| copy.copy_from(page));
            *stamp = source.stamps[number];
        }
    }
}

impl<V> Reusable for Page<V> {
    fn vacate(&mut self) {
        self.positions = [ABSENT; PAGE];
        self.entries.clear();
    }
}

impl<V: Clone> Page<V> {
    /// If a value's `Clone` panics, no value can be found in the page.
    fn copy_from(&mut self, source: &Self) {
        self.positions = [ABSENT; PAGE];
        self.entries.clone_from(&source.entries);
        self.positions = source.positions;
    }
}

impl<V: Clone> RealmMap<V> {
    fn copy_from(&mut self, source: &Self, stamper: &mut Stamper) {
        if self.stamp == source.stamp {
            return;
        }
        // If a value's `Clone` panics, the half-copied map and page keep this new stamp, which no other
        // has. So the next copy does not skip them.
        self.stamp = stamper.next();
        self.first_used = self.first_used.min(source.first_used);
        let pages = self.stamps.len().max(source.stamps.len());
        if self.pages.is_empty() {
            let new = || SharedPages { pages: Vec::new(), clone: Page::clone };
            self.shared.get_or_insert_with(new).pages.resize(pages, None);
            self.stamps.resize(pages, Stamp::default());
            let mut copies = source.published.0.lock().unwrap_or_else(PoisonError::into_inner);
            if copies.timer.is_due() {
                copies.spares.trim();
            }
            self.for_each_differing(source, |this, number| {
                let shared = this.shared.as_mut().expect("it was just made");
                copies.copy_page(source, number, &mut shared.pages[number]);
            });
        } else {
            self.grow(pages);
            self.for_each_differing(source, |this, number| match source.page(number) {
                Some(from) => this.pages[number].copy_from(from),
                None => this.pages[number].vacate(),
            });
        }
        self.stamp = source.stamp;
    }

    /// Calls `copy` with the number of each page whose stamp is not that in `source`, and then gives
    /// the page that stamp.
    fn for_each_differing(&mut self, source: &Self, mut copy: impl FnMut(&mut Self, usize)) {
        for number in self.first_used..self.stamps.len() {
            let wanted = source.stamps.get(number).copied().unwrap_or_default();
            if self.stamps[number] != wanted {
                self.stamps[number] = self.stamp;
                copy(self, number);
                self.stamps[number] = wanted;
            }
        }
    }
}

impl<V: Clone> Clone for PagedMap<V> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        for (pages, from) in self.realms.0.iter_mut().zip(&source.realms.0) {
            pages.copy_from(from, &mut self.stamper);
        }
    }
}
