//! Counts the bytes of heap that a value holds.

#![expect(unsafe_code, reason = "an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static HEAP_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// A program that calls [`heap_bytes`] must make this its `#[global_allocator]`.
pub struct Counting;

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
