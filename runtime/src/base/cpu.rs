//! What the processor can do. It is asked at run time, so that a game needs no `target-cpu` flag.

/// Whether code compiled for AVX2 may run here. After the first call this is a load and a bit test.
#[inline]
pub(crate) fn has_avx2() -> bool {
    cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => std::arch::is_x86_feature_detected!("avx2"),
        _ => false,
    }
}

/// Whether non-temporal stores, which bypass the cache, are faster than plain ones on one core. They
/// are on AMD's Zen 3 and not on Intel's Skylake. Only AMD has `sse4a`, so that tells them apart.
#[inline]
pub(crate) fn streams_well() -> bool {
    cfg_select! {
        target_arch = "x86_64" => std::arch::is_x86_feature_detected!("sse4a"),
        _ => false,
    }
}

/// Prefetches the memory at `address`, which a loop will reach shortly. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "a processor intrinsic")]
    // SAFETY: every x86-64 has SSE, and a prefetch may name any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
