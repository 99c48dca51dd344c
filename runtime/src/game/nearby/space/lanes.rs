//! The arithmetic on sixteen slots at once, as loops that the compiler turns into vector instructions.

use glam::Vec3;

pub(super) const LANES: usize = 16;

/// The coordinates of all slots, by axis.
#[derive(Clone, Copy)]
pub(super) struct Coordinates<'a, const AXES: usize>([&'a [f32]; AXES]);

impl<'a, const AXES: usize> Coordinates<'a, AXES> {
    #[inline(always)]
    pub(super) fn new(all: &'a [Vec<f32>; 3]) -> Self {
        // With one length for all, a single check of the bounds serves every axis.
        let mut axes = [&all[0][..]; AXES];
        for axis in 1..AXES {
            axes[axis] = &all[axis][..all[0].len()];
        }
        Self(axes)
    }

    /// For the slots from `first` on, what glam's `distance_squared` gives.
    #[inline(always)]
    pub(super) fn squared_distances(self, first: usize, centre: Vec3) -> Squares {
        let mut squares = [0.0; LANES];
        for axis in 0..AXES {
            let (coordinates, centre) = (&self.0[axis][first..first + LANES], centre[axis]);
            for lane in 0..LANES {
                let square = (coordinates[lane] - centre) * (coordinates[lane] - centre);
                squares[lane] = if axis == 0 { square } else { squares[lane] + square };
            }
        }
        Squares(squares)
    }
}

/// The squared distances of consecutive slots. That of an unused or erased slot is NaN.
#[derive(Clone, Copy)]
pub(super) struct Squares([f32; LANES]);

impl Squares {
    /// A bit for each lane that is at most `limit`.
    #[inline(always)]
    pub(super) fn at_most(self, limit: f32) -> u32 {
        // The compiler would take a lane with the weight 1 out of the vector, so the weights begin at 2.
        let mut mask = 0;
        for lane in 0..LANES {
            mask += if self.0[lane] <= limit { 2 << lane } else { 0 };
        }
        mask >> 1
    }

    /// The least of the lanes and `limit`.
    #[inline(always)]
    pub(super) fn least(self, limit: f32) -> f32 {
        // No square is negative, so their bits are in the same order, with every NaN last.
        let mut least = limit.to_bits();
        for lane in 0..LANES {
            least = least.min(self.0[lane].to_bits());
        }
        f32::from_bits(least)
    }
}
