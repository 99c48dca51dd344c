//! The benchmark's `unsafe`: it counts the heap, and gives rivals the help that tickwork has.

#![expect(unsafe_code, reason = "an allocator, a cast and a call into AVX2 code")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::slice;

use tickwork::transform::interpolate_transforms;

use crate::components::{PeerLocal, PeerPrev, PeerRender};

thread_local! {
    static HEAP_BYTES: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(gained: usize, freed: usize) {
    HEAP_BYTES.set(HEAP_BYTES.get().wrapping_add(gained).wrapping_sub(freed));
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The bytes of heap that the value from `make` holds.
pub fn heap_bytes<T>(make: impl FnOnce() -> T) -> usize {
    let before = HEAP_BYTES.get();
    let _value = std::hint::black_box(make());
    HEAP_BYTES.get().wrapping_sub(before)
}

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
