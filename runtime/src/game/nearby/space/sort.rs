//! Puts a list of slots in the order of their keys, which are the indexes of their entities.
//!
//! A search finds a different few slots each time, so any branch on a single slot would often be
//! mispredicted. None of the three sorts has one.

use std::{iter, mem};

use fearless_simd::{i32x16, prelude::*, u32x8, u32x16};

use super::hits::{Keyed, List};
use super::target::{LANE_NUMBERS, LANES};

/// The longest list that is sorted by comparing every pair. A radix sort is faster for longer ones.
const MOST_BY_RANK: usize = 192;

impl List {
    /// For a list of at most [`LANES`].
    #[inline(always)]
    pub(super) fn sort_short<S: Simd>(&mut self, simd: S) {
        if self.len <= LANES / 2 {
            self.sort_by_network::<S, u32x8<S>>(simd);
        } else {
            self.sort_by_network::<S, u32x16<S>>(simd);
        }
    }

    #[inline(always)]
    pub(super) fn sort_long<S: Simd>(&mut self, simd: S, indexes: &[u32]) {
        if self.len <= MOST_BY_RANK {
            self.sort_by_rank(simd);
        } else {
            self.sort_by_digits(indexes);
        }
    }

    /// A bitonic network, for a list that fits into one vector of 8 or 16 lanes.
    #[inline(always)]
    fn sort_by_network<S: Simd, V: SimdInt<S, Element = u32>>(&mut self, simd: S) {
        let (keys, slots) = (&self.keys[..V::LEN], &mut self.slots[..V::LEN]);
        let in_list = V::from_slice(simd, &LANE_NUMBERS[..V::LEN]).simd_lt(self.len as u32);
        let keys = in_list.select(V::from_slice(simd, keys), V::splat(simd, u32::MAX));
        let mut lanes = Keyed { keys, slots: V::from_slice(simd, slots) };
        // Each line merges pairs of sorted sequences, and so doubles their length.
        lanes.exchange(1);
        lanes.exchange(3).exchange(1);
        lanes.exchange(7).exchange(2).exchange(1);
        if V::LEN > 8 {
            lanes.exchange(15).exchange(4).exchange(2).exchange(1);
        }
        lanes.slots.store_slice(slots);
    }

    /// Each slot goes to the place that is its rank: the number of keys below its own.
    #[inline(always)]
    fn sort_by_rank<S: Simd>(&mut self, simd: S) {
        // Some processors compare only signed numbers. With the top bit flipped, those are in the same order.
        const TOP_BIT: u32 = 1 << 31;
        let mut ranks = [0; MOST_BY_RANK];
        for first in (0..self.len).step_by(2 * LANES) {
            let low =
                (u32x16::from_slice(simd, &self.keys[first..][..LANES]) ^ TOP_BIT).cast_signed();
            let high = (u32x16::from_slice(simd, &self.keys[first + LANES..][..LANES]) ^ TOP_BIT)
                .cast_signed();
            let [mut low_ranks, mut high_ranks] = [i32x16::splat(simd, 0); 2];
            for &key in &self.keys[..self.len] {
                // As a number, true is -1.
                low_ranks -= low.simd_gt((key ^ TOP_BIT).cast_signed()).to_vector();
                high_ranks -= high.simd_gt((key ^ TOP_BIT).cast_signed()).to_vector();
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

impl<V> Keyed<V> {
    /// Puts each lane and the lane `lane ^ partner` in order. The loops compile to one shuffle each.
    #[inline(always)]
    fn exchange<S: Simd>(&mut self, partner: usize) -> &mut Self
    where
        V: SimdInt<S, Element = u32>,
    {
        let (own, mut other) = (*self, *self);
        for lane in 0..V::LEN {
            other.keys[lane] = own.keys[lane ^ partner];
            other.slots[lane] = own.slots[lane ^ partner];
        }
        let (lower, higher) = (own.keys.min(other.keys), own.keys.max(other.keys));
        for lane in 0..V::LEN {
            self.keys[lane] = if lane < lane ^ partner { lower[lane] } else { higher[lane] };
        }
        self.slots = self.keys.simd_eq(own.keys).select(own.slots, other.slots);
        self
    }
}
