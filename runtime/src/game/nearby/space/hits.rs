//! The slots that a search has found, and their sorting by entity.
//!
//! A search finds a different few slots each time, so any branch on a single slot would often be
//! mispredicted. Both the listing and the sorting of a short list do without one.

use std::cell::Cell;
use std::{iter, mem};

use fearless_simd::{mask32x16, prelude::*, u32x8, u32x16};

use super::dispatch::{LANE_NUMBERS, LANES};

/// The longest list that is sorted by comparing every pair. A radix sort is faster for longer ones.
const MOST_BY_RANK: usize = 192;

thread_local! {
    /// The lists that this thread's searches are done with, so that a search allocates nothing.
    static SPARE: Cell<Option<Box<List>>> = const { Cell::new(None) };
}

/// A list of slots that goes back to the thread's spare ones when it is dropped.
pub(in crate::game::nearby) struct Hits(Option<Box<List>>);

impl Hits {
    /// Calls `fill` with ever more room, until it finds the list long enough.
    #[inline(always)]
    pub(super) fn filled_by(mut fill: impl FnMut(&mut List) -> Result<(), Full>) -> Self {
        let spare = SPARE.try_with(|spare| {
            let mut list = spare.take()?;
            spare.set(list.next_spare.take());
            Some(list)
        });
        let mut list = spare.ok().flatten().unwrap_or_default();
        while let Err(Full) = fill(&mut list) {
            list.grow();
        }
        Self(Some(list))
    }

    #[inline]
    pub(in crate::game::nearby) fn slots(&self) -> &[u32] {
        self.0.as_ref().map_or(&[], |list| &list.slots[..list.len])
    }
}

impl Drop for Hits {
    #[inline]
    fn drop(&mut self) {
        let Some(mut list) = self.0.take() else { return };
        // A thread that is ending has no spare lists any more.
        _ = SPARE.try_with(|spare| {
            list.next_spare = spare.take();
            spare.set(Some(list));
        });
    }
}

/// A list had too little room for what a search found.
pub(super) struct Full;

/// Its three vectors are equally long, and at least twice [`LANES`] longer than the list.
#[derive(Default)]
pub(super) struct List {
    len: usize,
    slots: Vec<u32>,
    /// The index of each slot's entity.
    keys: Vec<u32>,
    /// Where a sort puts the slots.
    sorted: Vec<u32>,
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
    fn grow(&mut self) {
        let room = 4 * self.slots.len().max(LANES);
        for vector in [&mut self.slots, &mut self.keys, &mut self.sorted] {
            vector.resize(room, 0);
        }
    }

    /// Replaces the list with what `write` adds.
    #[inline(always)]
    pub(super) fn write(&mut self, write: impl FnOnce(&mut Writer<'_>)) -> Result<(), Full> {
        let keys = &mut self.keys[..self.slots.len()];
        let mut writer = Writer { slots: &mut self.slots, keys, len: 0 };
        write(&mut writer);
        self.len = writer.len;
        if self.len + 2 * LANES <= self.slots.len() { Ok(()) } else { Err(Full) }
    }

    /// Puts the slots in the order of their entities.
    #[inline(always)]
    pub(super) fn sort<S: Simd>(&mut self, simd: S, indexes: &[u32]) {
        match self.len {
            0..=8 => self.sort_short::<S, u32x8<S>, 8>(simd),
            9..=16 => self.sort_short::<S, u32x16<S>, 16>(simd),
            17..=MOST_BY_RANK => self.sort_by_rank(simd),
            _ => self.sort_by_digits(indexes),
        }
    }

    /// `sort_by_rank` for a list that fits into one vector, with no loop whose length varies.
    #[inline(always)]
    fn sort_short<S: Simd, V: SimdInt<S, Element = u32>, const N: usize>(&mut self, simd: S) {
        let (keys, slots) = (&self.keys[..N], &mut self.slots[..N]);
        let (all, lanes) = (V::from_slice(simd, keys), V::from_slice(simd, &LANE_NUMBERS[..N]));
        let (in_list, mut sorted) = ((1 << self.len) - 1, V::splat(simd, 0));
        // Backwards, so that the list overwrites whatever follows it in the vector.
        for at in (0..N).rev() {
            let rank = (all.simd_lt(keys[at]).to_bitmask() & in_list).count_ones();
            sorted = lanes.simd_eq(rank).select(V::splat(simd, slots[at]), sorted);
        }
        sorted.store_slice(slots);
    }

    /// Each slot goes to the place that is its rank: the number of keys below its own.
    #[inline(always)]
    fn sort_by_rank<S: Simd>(&mut self, simd: S) {
        let (keys, mut ranks) = (&self.keys[..self.len], [0; MOST_BY_RANK]);
        for first in (0..self.len).step_by(2 * LANES) {
            let low = u32x16::from_slice(simd, &self.keys[first..][..LANES]);
            let high = u32x16::from_slice(simd, &self.keys[first + LANES..][..LANES]);
            let [mut low_ranks, mut high_ranks] = [u32x16::splat(simd, 0); 2];
            for &key in keys {
                low_ranks = low.simd_gt(key).select(low_ranks + 1, low_ranks);
                high_ranks = high.simd_gt(key).select(high_ranks + 1, high_ranks);
            }
            low_ranks.store_slice(&mut ranks[first..][..LANES]);
            high_ranks.store_slice(&mut ranks[first + LANES..][..LANES]);
        }
        let sorted = &mut self.sorted[..];
        for (&rank, &slot) in iter::zip(&ranks, &self.slots[..self.len]) {
            sorted[rank as usize] = slot;
        }
        mem::swap(&mut self.slots, &mut self.sorted);
    }

    /// A radix sort, over the bytes in which any two of the keys differ.
    #[inline(never)]
    pub(super) fn sort_by_digits(&mut self, indexes: &[u32]) {
        let keys = &self.keys[..self.len];
        let differences = keys.iter().fold(0, |all, key| all | (key ^ keys[0]));
        for shift in [0, 8, 16, 24].into_iter().filter(|shift| (differences >> shift) as u8 != 0) {
            let (digit, mut places) = (|key: u32| usize::from((key >> shift) as u8), [0u32; 256]);
            for &key in keys {
                places[digit(key)] += 1;
            }
            places.iter_mut().fold(0, |start, place| start + mem::replace(place, start));
            for &slot in &self.slots[..self.len] {
                let place = &mut places[digit(indexes[slot as usize])];
                self.sorted[*place as usize] = slot;
                *place += 1;
            }
            mem::swap(&mut self.slots, &mut self.sorted);
        }
    }
}

/// Adds to a list. What does not fit is only counted.
pub(super) struct Writer<'a> {
    slots: &'a mut [u32],
    keys: &'a mut [u32],
    len: usize,
}

impl Writer<'_> {
    pub(super) fn push(&mut self, slot: u32, key: u32) {
        if self.len < self.slots.len() {
            (self.slots[self.len], self.keys[self.len]) = (slot, key);
        }
        self.len += 1;
    }

    /// Adds the lanes that `mask` selects.
    #[inline(always)]
    pub(super) fn push_lanes<S: Simd>(
        &mut self,
        slots: u32x16<S>,
        keys: u32x16<S>,
        mask: mask32x16<S>,
    ) {
        let room = self.len..self.len + LANES;
        if room.end <= self.slots.len() {
            slots.compress(mask).store_slice(&mut self.slots[room.clone()]);
            keys.compress(mask).store_slice(&mut self.keys[room]);
        }
        self.len += mask.to_bitmask().count_ones() as usize;
    }
}
