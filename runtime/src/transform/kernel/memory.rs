//! Moving transforms through memory when there are too many for the cache.

#![expect(unsafe_code, reason = "streaming stores, and a copy between types of one layout")]

use std::slice;

use super::assert_one_each;
use super::lanes::WIDTH;
use crate::cpu::{prefetch, streams_well};
use crate::system::Mirrored;
use crate::transform::types::{LocalTransform, PrevTransform, RenderTransform};

/// How a pass goes through memory. It changes nothing but the speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Traffic {
    Cached,
    Prefetched,
    /// Prefetched, and written past the cache. An ordinary store first reads the line that it
    /// replaces, and this does not, but it leaves nothing in the cache for the next pass.
    Streamed,
}

impl Traffic {
    #[inline]
    pub(super) fn of(rows: usize) -> Self {
        /// A frame's columns fill 1 MB, which is about a core's own cache.
        const BEYOND_CORE: usize = 1 << 13;
        /// They fill 32 MB, and no pass finds what the last one left.
        const BEYOND_CACHE: usize = 1 << 18;

        match rows {
            BEYOND_CACHE.. if streams_well() => Self::Streamed,
            BEYOND_CORE.. => Self::Prefetched,
            _ => Self::Cached,
        }
    }

    /// Asks for the memory that a pass now at `block` will reach shortly.
    #[inline(always)]
    pub(super) fn look_beyond<T>(self, block: &[T; WIDTH]) {
        const BLOCKS_AHEAD: usize = 8;
        if self != Self::Cached {
            let ahead = std::ptr::from_ref(block).wrapping_add(BLOCKS_AHEAD).cast::<u8>();
            for line in 0..size_of_val(block).div_ceil(64) {
                prefetch(ahead.wrapping_add(line * 64));
            }
        }
    }
}

// SAFETY: both types are `repr(C)` with the same fields, and `transform::data` gives the facts.
unsafe impl Mirrored for LocalTransform {
    type Mirror = PrevTransform;

    fn copy(prev: &mut [PrevTransform], local: &[Self]) {
        copy_to_prev(prev, local);
    }
}

/// Sets each of `prev` to its `local`.
#[inline]
pub(crate) fn copy_to_prev(prev: &mut [PrevTransform], local: &[LocalTransform]) {
    copy(prev, local, Traffic::of(local.len()));
}

#[inline]
pub(super) fn copy(prev: &mut [PrevTransform], local: &[LocalTransform], traffic: Traffic) {
    assert_one_each(local.len(), prev.len(), "previous ones");
    // SAFETY: both types are `repr(C)` with the same fields.
    let local = unsafe { slice::from_raw_parts(local.as_ptr().cast(), local.len()) };
    if traffic == Traffic::Streamed {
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
        Traffic::Streamed.look_beyond(block);
        stream.push(block);
    }
    target_rest.copy_from_slice(source_rest);
}

/// A type that is nothing but floats, in groups of four aligned to 16 bytes.
///
/// # Safety
///
/// That must be true.
pub(super) unsafe trait Vectors: Copy {}

// SAFETY: eight floats, with `repr(C, align(16))`.
unsafe impl Vectors for PrevTransform {}
// SAFETY: as above.
unsafe impl Vectors for RenderTransform {}

/// Overwrites blocks of rows in order, past the cache where the processor can.
///
/// Nothing may touch streamed memory before a fence, so this holds the borrow until it is dropped.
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
