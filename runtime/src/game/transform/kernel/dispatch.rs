//! Chooses at run time which instruction set a kernel runs on.

use super::lanes::{Kernel, Portable};

/// Runs `kernel` on the widest lanes that this processor has.
#[inline]
pub(super) fn dispatch(kernel: impl Kernel) {
    #[cfg(target_arch = "x86_64")]
    let Err(kernel) = super::avx2::try_run(kernel) else { return };
    kernel.run::<Portable>();
}
