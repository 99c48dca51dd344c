//! Runs a piece of work on the processor's widest vectors, and for the right number of axes.
//!
//! The work uses only operations that IEEE 754 defines to the bit, and never fuses a multiply with an
//! add. So every processor computes the same distances.

use fearless_simd::{Level, Simd};

use super::Axes;

/// The floats in a vector. A processor with narrower registers uses several.
pub(super) const LANES: usize = 16;
pub(super) const LANE_NUMBERS: [u32; LANES] =
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Work that is written once for every instruction set, and for two and three axes.
///
/// `run` must be `#[inline(always)]`, like all that it calls: code is compiled for an instruction set
/// only if it is inlined into the function that enables that set.
pub(super) trait Kernel {
    type Output;

    fn run<S: Simd, const AXES: usize>(self, simd: S) -> Self::Output;
}

#[inline(always)]
pub(super) fn dispatch<K: Kernel>(level: Level, axes: Axes, kernel: K) -> K::Output {
    match axes {
        Axes::Two => fearless_simd::dispatch!(level, simd => kernel.run::<_, 2>(simd)),
        Axes::Three => fearless_simd::dispatch!(level, simd => kernel.run::<_, 3>(simd)),
    }
}
