//! Entities with their positions, as one array for each number, which is what vectors can load.

use std::iter;
use std::num::NonZeroU32;

use fearless_simd::{f32x16, prelude::*, u32x16};
use glam::{Vec3, Vec3A};

use super::Axes;
use super::target::{LANES, Target};
use crate::ecs::{BLOCK, Entity};

/// A list of entities and positions. The place of one in the list is its *slot*.
pub(in crate::game::nearby) struct Points {
    pub(super) axes: Axes,
    /// The low halves of the entities' bits. No two living entities share one, so these order them.
    pub(super) indexes: Vec<u32>,
    pub(super) generations: Vec<NonZeroU32>,
    /// By axis. With two axes, the third is empty.
    pub(super) coordinates: [Vec<f32>; 3],
}

impl Points {
    pub(in crate::game::nearby) fn new(axes: Axes) -> Self {
        Self { axes, indexes: Vec::new(), generations: Vec::new(), coordinates: Default::default() }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.indexes.len()
    }

    #[inline]
    pub(in crate::game::nearby) fn entity(&self, slot: u32) -> Entity {
        self.entities()(slot)
    }

    /// Gives the entity in a slot, with a single check of the bounds.
    #[inline]
    pub(super) fn entities(&self) -> impl Fn(u32) -> Entity {
        let (indexes, generations) = (&self.indexes[..], &self.generations[..self.len()]);
        #[inline(always)]
        move |slot| {
            let (index, generation) = (indexes[slot as usize], generations[slot as usize].get());
            Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
                .expect("it is not zero")
        }
    }

    /// Like [`entities`](Self::entities) it cuts the array to the common length, so that a loop over slots
    /// checks the bounds of each only once.
    #[inline]
    pub(in crate::game::nearby) fn coordinate(&self, slot: u32, axis: usize) -> f32 {
        self.coordinates[axis][..self.len()][slot as usize]
    }

    #[inline]
    pub(super) fn position(&self, slot: u32) -> Vec3 {
        let z = if self.axes == Axes::Three { self.coordinate(slot, 2) } else { 0.0 };
        Vec3::new(self.coordinate(slot, 0), self.coordinate(slot, 1), z)
    }

    /// A slot that is added is at NaN, where no search finds it.
    pub(in crate::game::nearby) fn resize(&mut self, len: usize) {
        self.indexes.resize(len, 0);
        self.generations.resize(len, NonZeroU32::MIN);
        for coordinates in &mut self.coordinates[..self.axes as usize] {
            coordinates.resize(len, f32::NAN);
        }
    }

    pub(super) fn swap(&mut self, a: usize, b: usize) {
        self.indexes.swap(a, b);
        self.generations.swap(a, b);
        for coordinates in &mut self.coordinates[..self.axes as usize] {
            coordinates.swap(a, b);
        }
    }

    /// Adds the rows of a block that have a bit in `mask`.
    pub(in crate::game::nearby) fn extend(
        &mut self,
        entities: &[Entity; BLOCK],
        positions: &BlockPositions,
        mask: u64,
    ) {
        fn append<T, U>(to: &mut Vec<U>, from: &[T; BLOCK], mask: u64, convert: impl Fn(&T) -> U) {
            if mask == u64::MAX {
                to.extend(from.iter().map(convert));
            } else {
                to.extend(bits_of(mask).map(|row| convert(&from[row % BLOCK])));
            }
        }

        append(&mut self.indexes, entities, mask, |entity| entity.to_bits() as u32);
        append(&mut self.generations, entities, mask, |entity| {
            NonZeroU32::new((entity.to_bits() >> 32) as u32).expect("no generation is zero")
        });
        for axis in 0..self.axes as usize {
            append(&mut self.coordinates[axis], &positions.0[axis], mask, |&it| it);
        }
    }

    #[inline(always)]
    pub(super) fn view<S: Simd, const AXES: usize>(
        &self,
        Target(simd): Target<S, AXES>,
    ) -> View<'_, S, AXES> {
        // With one length for all, a single check of the bounds serves every array.
        let mut coordinates = [&[][..]; AXES];
        for axis in 0..AXES {
            coordinates[axis] = &self.coordinates[axis][..self.len()];
        }
        View { simd, indexes: &self.indexes, coordinates }
    }
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub(in crate::game::nearby) fn bits_of(mut mask: u64) -> impl Iterator<Item = usize> {
    (0..mask.count_ones()).map(move |_| {
        let bit = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        bit
    })
}

/// Reads [`LANES`] consecutive slots at once.
#[derive(Clone, Copy)]
pub(super) struct View<'a, S, const AXES: usize> {
    pub(super) simd: S,
    pub(super) indexes: &'a [u32],
    coordinates: [&'a [f32]; AXES],
}

impl<S: Simd, const AXES: usize> View<'_, S, AXES> {
    #[inline(always)]
    pub(super) fn indexes_from(self, first: usize) -> u32x16<S> {
        u32x16::from_slice(self.simd, &self.indexes[first..first + LANES])
    }

    /// For the slots from `first` on, the bits of what glam's `distance_squared` gives. No square is
    /// negative, so the bits are in the order of the squares, with every NaN last.
    #[inline(always)]
    pub(super) fn squared_distances(self, first: usize, centre: Vec3A) -> u32x16<S> {
        let mut sum = f32x16::splat(self.simd, 0.0);
        for axis in 0..AXES {
            let coordinates = &self.coordinates[axis][first..first + LANES];
            let along = f32x16::from_slice(self.simd, coordinates) - centre[axis];
            sum = if axis == 0 { along * along } else { sum + along * along };
        }
        sum.to_bits()
    }
}

/// The positions of a block of rows, by axis.
#[derive(Clone)]
pub(in crate::game::nearby) struct BlockPositions([[f32; BLOCK]; 3]);

/// Two masks of a block's rows.
pub(in crate::game::nearby) struct Comparison {
    pub(in crate::game::nearby) finite: u64,
    /// Those whose bits differ. A search returns the position, and 0.0 is not -0.0 to a checksum.
    pub(in crate::game::nearby) different: u64,
}

impl BlockPositions {
    pub(in crate::game::nearby) const NOWHERE: Self = Self([[f32::NAN; BLOCK]; 3]);

    /// Sets the positions of consecutive rows.
    #[inline]
    pub(in crate::game::nearby) fn set(
        &mut self,
        first: usize,
        positions: impl Iterator<Item = Vec3>,
    ) {
        let [x, y, z] = self.0.each_mut().map(|axis| &mut axis[first..]);
        for (((x, y), z), position) in iter::zip(x, y).zip(z).zip(positions) {
            (*x, *y, *z) = position.into();
        }
    }
}

impl<S: Simd, const AXES: usize> Target<S, AXES> {
    #[inline(always)]
    pub(super) fn compare(self, new: &BlockPositions, old: &BlockPositions) -> Comparison {
        let (mut infinite, mut same) = (0, u64::MAX);
        for axis in 0..AXES {
            for first in (0..BLOCK).step_by(LANES) {
                let new = f32x16::from_slice(self.0, &new.0[axis][first..first + LANES]);
                let old = f32x16::from_slice(self.0, &old.0[axis][first..first + LANES]);
                infinite |= (!new.is_finite()).to_bitmask() << first;
                same &= !((!new.to_bits().simd_eq(old.to_bits())).to_bitmask() << first);
            }
        }
        Comparison { finite: !infinite, different: !same }
    }
}
