//! Prefetching and non-temporal stores, for columns of transforms that are too large for the cache.

#![expect(unsafe_code, reason = "streaming stores, and a copy between types of one layout")]

use std::slice;

use super::lanes::WIDTH;
use crate::base::cpu::{prefetch, streams_well};
use crate::game::transform::types::{LocalTransform, PrevTransform, RenderTransform};

/// How a pass uses the cache. The choice affects only the speed, never the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CacheMode {
    /// Plain loads and stores, for columns that fit in the cache.
    Cached,
    /// Rows are prefetched ahead of the loop.
    Prefetched,
    /// Prefetched, and written with non-temporal stores. Unlike an ordinary store, these do not first
    /// read the cache line that they overwrite, but they leave nothing cached for the next pass.
    Streamed,
}

impl CacheMode {
    #[inline]
    pub(super) fn of(rows: usize) -> Self {
        /// From this many rows on, the transform columns fill 1 MB: about a core's L2 cache.
        const EXCEEDS_L2: usize = 1 << 13;
        /// From here on they fill 32 MB, so nothing stays cached from one pass to the next.
        const EXCEEDS_L3: usize = 1 << 18;

        match rows {
            EXCEEDS_L3.. if streams_well() => Self::Streamed,
            EXCEEDS_L2.. => Self::Prefetched,
            _ => Self::Cached,
        }
    }

    /// Prefetches the rows that lie a few blocks after `block`.
    #[inline(always)]
    pub(super) fn prefetch_ahead<T>(self, block: &[T; WIDTH]) {
        const BLOCKS_AHEAD: usize = 8;
        if self != Self::Cached {
            let ahead = std::ptr::from_ref(block).wrapping_add(BLOCKS_AHEAD).cast::<u8>();
            for line in 0..size_of_val(block).div_ceil(64) {
                prefetch(ahead.wrapping_add(line * 64));
            }
        }
    }
}

/// Checks that a slice of `name` has one element for each transform.
#[inline]
#[track_caller]
pub(super) fn assert_same_len(transforms: usize, others: usize, name: &str) {
    assert!(
        transforms == others,
        "{transforms} transforms but {others} {name}: pass slices of the same chunk"
    );
}

/// Sets each of `prev` to its `local`.
#[inline]
pub(crate) fn copy_to_prev(prev: &mut [PrevTransform], local: &[LocalTransform]) {
    copy(prev, local, CacheMode::of(local.len()));
}

#[inline]
pub(super) fn copy(prev: &mut [PrevTransform], local: &[LocalTransform], cache: CacheMode) {
    assert_same_len(local.len(), prev.len(), "previous ones");
    // SAFETY: both types are `repr(C)` with the same fields.
    let local = unsafe { slice::from_raw_parts(local.as_ptr().cast(), local.len()) };
    if cache == CacheMode::Streamed {
        copy_streaming(prev, local);
    } else {
        prev.copy_from_slice(local);
    }
}

fn copy_streaming(target: &mut [PrevTransform], source: &[PrevTransform]) {
    let (target, target_rest) = target.as_chunks_mut();
    let (source, source_rest) = source.as_chunks();
    let mut stream = Stream::over(target);
    for block in source {
        CacheMode::Streamed.prefetch_ahead(block);
        stream.push(block);
    }
    target_rest.copy_from_slice(source_rest);
}

/// A type that is nothing but floats, in groups of four aligned to 16 bytes.
///
/// # Safety
///
/// The type must have no padding, an alignment of at least 16, and only `f32`s in it.
pub(super) unsafe trait Vectors: Copy {}

// SAFETY: eight floats, with `repr(C, align(16))`.
unsafe impl Vectors for PrevTransform {}
// SAFETY: as above.
unsafe impl Vectors for RenderTransform {}

/// Overwrites blocks of rows in order, with non-temporal stores where the processor has them.
///
/// Such memory must not be accessed before a store fence. So this type keeps the rows borrowed
/// until it is dropped, and `drop` issues the fence.
pub(super) struct Stream<'a, T>(slice::IterMut<'a, [T; WIDTH]>);

impl<'a, T: Vectors> Stream<'a, T> {
    #[inline(always)]
    pub(super) fn over(blocks: &'a mut [[T; WIDTH]]) -> Self {
        Self(blocks.iter_mut())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, block: &[T; WIDTH]) {
        let target = self.0.next().expect("as many blocks are written as read");
        #[cfg(target_arch = "x86_64")]
        for at in 0..size_of_val(block) / 16 {
            use std::arch::x86_64::{_mm_load_ps, _mm_stream_ps};
            let (from, to) = (block.as_ptr().cast::<f32>(), target.as_mut_ptr().cast::<f32>());
            // SAFETY: by `Vectors`, these are aligned floats within the blocks, and `drop` fences.
            unsafe { _mm_stream_ps(to.add(at * 4), _mm_load_ps(from.add(at * 4))) };
        }
        #[cfg(not(target_arch = "x86_64"))]
        target.copy_from_slice(block);
    }
}

impl<T> Drop for Stream<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}
