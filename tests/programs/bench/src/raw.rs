//! The benchmark's `unsafe`: it gives rivals the help that tickwork has.

#![expect(unsafe_code, reason = "a cast and a call into AVX2 code")]

use std::slice;

use tickwork::transform::interpolate_transforms;

use crate::components::{PeerLocal, PeerPrev, PeerRender};

/// tickwork's interpolation, on a peer's columns.
pub fn our_kernel(prev: &[PeerPrev], local: &[PeerLocal], render: &mut [PeerRender], alpha: f32) {
    // SAFETY: each wrapper is `repr(transparent)` over the transform that it is cast to.
    unsafe {
        interpolate_transforms(
            slice::from_raw_parts(prev.as_ptr().cast(), prev.len()),
            slice::from_raw_parts(local.as_ptr().cast(), local.len()),
            slice::from_raw_parts_mut(render.as_mut_ptr().cast(), render.len()),
            alpha,
        );
    }
}

/// Runs `work` compiled for AVX2 if the processor has it.
#[inline]
pub fn widest(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn run(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has AVX2.
        return unsafe { run(work) };
    }
    work();
}
