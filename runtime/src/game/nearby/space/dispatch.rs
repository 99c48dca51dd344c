//! Runs a piece of work in the form that suits the processor and the number of axes.
//!
//! The compiler vectorises plain loops over arrays. It never fuses a multiply with an add or reorders a
//! sum of floats, so every form computes the same bits.

use super::Axes;

/// Work that is written once for two and for three axes.
///
/// `run` must be `#[inline(always)]`, like all that it calls: code is compiled for AVX2 only if it is
/// inlined into the function that enables that feature.
pub(super) trait Kernel {
    type Output;

    fn run<const AXES: usize>(self) -> Self::Output;
}

#[inline(always)]
pub(super) fn dispatch<K: Kernel>(axes: Axes, kernel: K) -> K::Output {
    match axes {
        Axes::Two => widest::<K, 2>(kernel),
        Axes::Three => widest::<K, 3>(kernel),
    }
}

#[inline(always)]
fn widest<K: Kernel, const AXES: usize>(kernel: K) -> K::Output {
    #[inline(never)]
    fn plain<K: Kernel, const AXES: usize>(kernel: K) -> K::Output {
        kernel.run::<AXES>()
    }

    #[cfg(target_arch = "x86_64")]
    if crate::base::cpu::has_avx2() {
        #[target_feature(enable = "avx2")]
        fn wide<K: Kernel, const AXES: usize>(kernel: K) -> K::Output {
            kernel.run::<AXES>()
        }

        #[expect(unsafe_code, reason = "it calls code that is built for AVX2")]
        // SAFETY: the processor has AVX2.
        return unsafe { wide::<K, AXES>(kernel) };
    }
    plain::<K, AXES>(kernel)
}
