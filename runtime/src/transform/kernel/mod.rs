//! The arithmetic on slices of transforms, eight rows at a time.
//!
//! Each formula is written once, over [`lanes::Real`], and runs on AVX2 registers, on glam's
//! vectors, and on single floats for the rows left over. None fuses a multiply with an add, so a
//! row gets the same bits whichever of the three it meets.

#![expect(clippy::inline_always, reason = "code is compiled for AVX2 only where it is inlined")]

#[cfg(target_arch = "x86_64")]
mod avx2;
mod blend;
mod integrate;
mod lanes;
mod memory;
#[cfg(test)]
mod tests;

pub(crate) use blend::Blend;
pub use blend::interpolate_transforms;
pub use integrate::{integrate_positions, integrate_rotations};
use lanes::{Lanes, Portable};
pub(crate) use memory::copy_to_prev;

/// Work that can be compiled for any kind of lanes. `run` must be `#[inline(always)]`.
trait Kernel {
    fn run<L: Lanes>(self);
}

/// Runs `kernel` on the widest lanes that this processor has.
#[inline]
fn dispatch(kernel: impl Kernel) {
    #[cfg(target_arch = "x86_64")]
    let Err(kernel) = avx2::try_run(kernel) else { return };
    kernel.run::<Portable>();
}

#[inline]
#[track_caller]
fn assert_one_each(transforms: usize, others: usize, name: &str) {
    assert!(
        transforms == others,
        "{transforms} transforms but {others} {name}: pass slices of the same chunk"
    );
}
