//! The slots that a search has found, and their sorting by entity.
//!
//! A search finds a different few slots each time, so any branch on a single slot would often be
//! mispredicted. Both the listing and the sorting of a short list do without one.

use std::cell::Cell;
use std::{iter, mem};

use super::lanes::LANES;
use crate::ecs::Entity;

/// The longest list that is sorted by comparing every pair. A radix sort is faster for longer ones.
const MOST_BY_RANK: usize = 128;
/// The keys whose ranks are found together.
const GROUP: usize = 32;

/// For each byte, the numbers of its bits that are set.
static SET_BITS: [[u8; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < table.len() {
        let (mut rest, mut count) = (byte, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as u8;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    table
};

thread_local! {
    /// The lists that this thread's searches are done with, so that a search allocates nothing.
    static SPARE: Cell<Option<Box<List>>> = const { Cell::new(None) };
}

/// A list of slots that goes back to the thread's spare ones when it is dropped.
pub(in crate::game::nearby) struct Hits(Option<Box<List>>);

impl Hits {
    /// An empty list, after `fill` has added to it.
    #[inline(always)]
    pub(super) fn filled_by(fill: impl FnOnce(&mut List)) -> Self {
        let spare = SPARE.try_with(|spare| {
            let mut list = spare.take()?;
            spare.set(list.next_spare.take());
            Some(list)
        });
        let mut list = spare.ok().flatten().unwrap_or_default();
        list.len = 0;
        fill(&mut list);
        Self(Some(list))
    }

    #[inline]
    pub(in crate::game::nearby) fn slots(&self) -> &[u32] {
        self.0.as_ref().map_or(&[], |list| list.slots())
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

#[derive(Default)]
pub(super) struct List {
    /// The first `len` are the list. The others are room to write in.
    slots: Vec<u32>,
    len: usize,
    /// What the sorts work in. Both are as long as `slots`.
    keys: Vec<i32>,
    sorted: Vec<u32>,
    next_spare: Option<Box<Self>>,
}

impl List {
    #[inline(always)]
    pub(super) fn slots(&self) -> &[u32] {
        &self.slots[..self.len]
    }

    /// Adds the slot `first + n` for each bit `n` of a mask of [`LANES`].
    #[inline(always)]
    pub(super) fn push_mask(&mut self, first: usize, mask: u32) {
        // A sort needs room for its last group, too.
        if self.slots.len() < self.len + LANES + GROUP {
            self.grow();
        }
        let room = &mut self.slots[self.len..self.len + LANES];
        let mut added = 0;
        for half in 0..LANES / 8 {
            let byte = (mask >> (8 * half)) as u8;
            let (bits, room) = (SET_BITS[usize::from(byte)], &mut room[added..added + 8]);
            for at in 0..8 {
                room[at] = (first + 8 * half) as u32 + u32::from(bits[at]);
            }
            added += byte.count_ones() as usize;
        }
        self.len += added;
    }

    #[cold]
    fn grow(&mut self) {
        let room = 2 * (self.len + LANES + GROUP);
        self.slots.resize(room, 0);
        self.keys.resize(room, 0);
        self.sorted.resize(room, 0);
    }

    /// Puts the slots in the order of their entities.
    #[inline(always)]
    pub(super) fn sort(&mut self, entities: &[Entity]) {
        match self.len {
            0 => {}
            1..=8 => self.sort_short::<8>(entities),
            9..=16 => self.sort_short::<16>(entities),
            17..=MOST_BY_RANK => self.sort_by_rank(entities),
            _ => self.sort_by_digits(entities),
        }
    }

    /// `sort_by_rank` for at most `N` slots, with no loop whose length varies.
    #[inline(always)]
    fn sort_short<const N: usize>(&mut self, entities: &[Entity]) {
        let slots: [u32; N] = *self.slots.first_chunk().expect("there is room for a group");
        let (mut keys, last) = ([0; N], entities.len() - 1);
        for at in 0..N {
            keys[at] = key(entities[(slots[at] as usize).min(last)]);
        }
        for (at, key) in (0..).zip(&mut keys) {
            *key = if at < self.len as i32 { *key } else { i32::MAX };
        }
        let (ranks, sorted) = (ranks(&keys, &keys), &mut self.slots[..N]);
        for at in 0..N {
            sorted[ranks[at] as usize % N] = slots[at];
        }
    }

    /// Each slot goes to the place that is the number of keys below its own.
    #[inline(always)]
    fn sort_by_rank(&mut self, entities: &[Entity]) {
        let Self { slots, keys, sorted, len, .. } = self;
        for (to, &slot) in iter::zip(&mut *keys, &slots[..*len]) {
            *to = key(entities[slot as usize]);
        }
        for (group, slots) in iter::zip(keys.as_chunks::<GROUP>().0, slots[..*len].chunks(GROUP)) {
            for (rank, &slot) in iter::zip(ranks(group, &keys[..*len]), slots) {
                sorted[rank as usize] = slot;
            }
        }
        mem::swap(slots, sorted);
    }

    /// A radix sort, over the bytes in which any two of the entities' indexes differ.
    fn sort_by_digits(&mut self, entities: &[Entity]) {
        let index = |slot: u32| entities[slot as usize].to_bits() as u32;
        let first = index(self.slots[0]);
        let differences = self.slots().iter().fold(0, |all, &slot| all | (index(slot) ^ first));
        for shift in [0, 8, 16, 24].into_iter().filter(|shift| (differences >> shift) as u8 != 0) {
            let digit = |slot| usize::from((index(slot) >> shift) as u8);
            let (slots, mut places) = (&self.slots[..self.len], [0u32; 256]);
            slots.iter().for_each(|&slot| places[digit(slot)] += 1);
            places.iter_mut().fold(0, |start, place| start + mem::replace(place, start));
            for &slot in slots {
                let place = &mut places[digit(slot)];
                self.sorted[*place as usize] = slot;
                *place += 1;
            }
            mem::swap(&mut self.slots, &mut self.sorted);
        }
    }
}

/// Orders living entities as `Entity` does, since no two of them share an index. It is signed because
/// AVX2 compares only signed numbers.
#[inline(always)]
fn key(entity: Entity) -> i32 {
    entity.to_bits() as i32 ^ i32::MIN
}

/// For each key of a group, how many of `all` are below it.
#[inline(always)]
fn ranks<const N: usize>(group: &[i32; N], all: &[i32]) -> [u32; N] {
    let mut ranks = [0; N];
    for &other in all {
        for at in 0..N {
            ranks[at] += u32::from(other < group[at]);
        }
    }
    ranks
}
