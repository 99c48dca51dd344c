//! Numbers that are never given out twice in a process.
//!
//! State that is given a new stamp on every change, and whose copies keep its stamp, can be compared
//! without reading it: equal stamps mean equal contents, in whichever world or snapshot they are.

use std::sync::atomic::{AtomicU64, Ordering};

/// The default stands for no state at all, and is never given out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

/// Gives out stamps. It takes them from the process in ranges, so that few need an atomic operation.
#[derive(Debug, Default)]
pub(crate) struct Stamper(u64);

const RANGE: u64 = 1 << 12;

impl Stamper {
    #[inline]
    pub(crate) fn next(&mut self) -> Stamp {
        static NEXT_RANGE: AtomicU64 = AtomicU64::new(0);
        if self.0.is_multiple_of(RANGE) {
            self.0 = NEXT_RANGE.fetch_add(RANGE, Ordering::Relaxed);
        }
        self.0 += 1;
        Stamp(self.0)
    }
}

impl Stamp {
    pub(crate) fn new() -> Self {
        Stamper::default().next()
    }
}
