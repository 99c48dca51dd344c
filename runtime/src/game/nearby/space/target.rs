//! What the vector code is written for: sixteen lanes, on any instruction set, with two or three axes.
//!
//! That code uses only operations that IEEE 754 defines to the bit, and never fuses a multiply with an
//! add. So every processor computes the same distances.

/// The floats in a vector. A processor with narrower registers uses several.
pub(super) const LANES: usize = 16;
pub(super) const LANE_NUMBERS: [u32; LANES] =
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// An instruction set and a number of axes. Its methods are written once, and compiled for each pair.
///
/// They must be `#[inline(always)]`, like all that they call: code is compiled for an instruction set
/// only if it is inlined into a call of `vectorize`.
#[derive(Clone, Copy)]
pub(super) struct Target<S, const AXES: usize>(pub(super) S);

/// Compiles an expression for the instruction set of a [`Target`].
macro_rules! vectorized {
    ($target:expr => $work:expr) => {
        $target.0.vectorize(
            #[inline(always)]
            move || $work,
        )
    };
}
pub(super) use vectorized;
