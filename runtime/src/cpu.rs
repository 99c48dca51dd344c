//! What the processor can do, found out at run time so that a game needs no `target-cpu` flag.

/// Whether code compiled for AVX2 may run here. After the first call this is a load and a bit test.
#[inline]
pub(crate) fn has_avx2() -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        std::arch::is_x86_feature_detected!("avx2")
    }
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    {
        false
    }
}
