//! The arithmetic on slices of transforms, eight rows at a time.
//!
//! Each formula is written once, over [`lanes::Real`], and runs on AVX2 registers, on glam's
//! vectors, and on single floats for the rows left over. None of the three fuses a multiply with an
//! add, so they all round alike, and a row's result does not depend on which one handles it.

#![expect(clippy::inline_always, reason = "code is compiled for AVX2 only where it is inlined")]

#[cfg(target_arch = "x86_64")]
mod avx2;
mod blend;
mod dispatch;
mod integrate;
mod lanes;
mod memory;
#[cfg(test)]
mod tests;

pub(crate) use blend::Blend;
pub use blend::interpolate_transforms;
pub use integrate::{integrate_positions, integrate_rotations};
pub(crate) use memory::copy_to_prev;
