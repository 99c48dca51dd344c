//! The slots that a search has found.

use std::cell::Cell;

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::target::LANES;

thread_local! {
    /// The lists that this thread's searches are done with, so that a search allocates nothing.
    static SPARE: Cell<Option<Box<List>>> = const { Cell::new(None) };
}

/// A list of slots that goes back to the thread's spare ones when it is dropped.
pub(in crate::game::nearby) struct Hits(Option<Box<List>>);

impl Hits {
    /// It still holds what an earlier search found.
    #[inline(always)]
    pub(super) fn new() -> Self {
        let spare = SPARE.try_with(|spare| {
            let mut list = spare.take()?;
            spare.set(list.next_spare.take());
            Some(list)
        });
        Self(Some(spare.ok().flatten().unwrap_or_else(|| Box::new(List::with_room()))))
    }

    #[inline(always)]
    pub(super) fn list_mut(&mut self) -> &mut List {
        self.0.as_mut().expect("only `drop` takes it")
    }

    #[inline]
    pub(in crate::game::nearby) fn slots(&self) -> &[u32] {
        self.0.as_ref().map_or(&[], |list| &list.slots[..list.len])
    }
}

impl Drop for Hits {
    #[inline(always)]
    fn drop(&mut self) {
        let Some(mut list) = self.0.take() else { return };
        // A thread that is ending has no spare lists any more.
        _ = SPARE.try_with(|spare| {
            list.next_spare = spare.take();
            spare.set(Some(list));
        });
    }
}

/// Its three vectors are equally long, and at least twice [`LANES`] longer than the list.
#[derive(Default)]
pub(super) struct List {
    pub(super) len: usize,
    pub(super) slots: Vec<u32>,
    /// The [`Key`](super::within::Key) of each slot. A sort leaves these as they are.
    pub(super) keys: Vec<u32>,
    /// Where a sort puts the slots.
    pub(super) sorted: Vec<u32>,
    next_spare: Option<Box<Self>>,
}

/// The spare lists are dropped in a loop, since a game may have had very many searches open at once.
impl Drop for List {
    fn drop(&mut self) {
        let mut next = self.next_spare.take();
        while let Some(mut list) = next {
            next = list.next_spare.take();
        }
    }
}

impl List {
    #[cold]
    fn with_room() -> Self {
        let mut list = Self::default();
        list.make_room(LANES);
        list
    }

    /// Makes it long enough for `len` slots. Returns whether it was too short.
    #[inline]
    pub(super) fn make_room(&mut self, len: usize) -> bool {
        let is_too_short = self.slots.len() < len + 2 * LANES;
        if is_too_short {
            for vector in [&mut self.slots, &mut self.keys, &mut self.sorted] {
                vector.resize(2 * (len + LANES), 0);
            }
        }
        is_too_short
    }

    #[inline(always)]
    pub(super) fn writer(&mut self) -> Writer<'_> {
        Writer { keys: &mut self.keys[..self.slots.len()], slots: &mut self.slots, len: 0 }
    }
}

/// A vector of slots, and one of their keys.
#[derive(Clone, Copy)]
pub(super) struct Keyed<V> {
    pub(super) keys: V,
    pub(super) slots: V,
}

/// Overwrites a list from its start. What does not fit is only counted.
pub(super) struct Writer<'a> {
    slots: &'a mut [u32],
    keys: &'a mut [u32],
    pub(super) len: usize,
}

impl Writer<'_> {
    /// Adds the lanes that `mask` selects.
    #[inline(always)]
    pub(super) fn push<S: Simd>(&mut self, lanes: Keyed<u32x16<S>>, mask: mask32x16<S>) {
        let room = self.len..self.len + LANES;
        if room.end <= self.slots.len() {
            lanes.slots.compress(mask).store_slice(&mut self.slots[room.clone()]);
            lanes.keys.compress(mask).store_slice(&mut self.keys[room]);
        }
        self.len += mask.to_bitmask().count_ones() as usize;
    }
}
