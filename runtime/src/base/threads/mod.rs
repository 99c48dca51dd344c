//! Runs numbered jobs on the calling thread, with help from the threads of rayon's current pool.
//!
//! The caller takes jobs itself, and waits only for those that a helper has begun. So a pool that
//! is asleep or busy delays nothing. Without the feature `parallel`, and on wasm, there are no helpers.

cfg_select! {
    all(feature = "parallel", not(target_family = "wasm")) => {
        mod arrivals;
        mod pool;
        pub(crate) use pool::{AVAILABLE, Team, serve_pool_until};
    }
    _ => {
        mod no_pool;
        pub(crate) use no_pool::{AVAILABLE, Team, serve_pool_until};
    }
}

use std::cell::Cell;
use std::time::{Duration, Instant};
use std::{hint, thread};

/// Whether a [`Team`] takes helpers although other teams already keep every core busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    SpareThreads,
    AllThreads,
}

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// For as long as this lasts, a [`Team`] of this thread has no helpers, and the thread helps no other.
pub(crate) struct Alone {
    was_alone: bool,
}

impl Alone {
    #[inline]
    pub(crate) fn begin() -> Self {
        Self { was_alone: IS_ALONE.replace(true) }
    }
}

impl Drop for Alone {
    #[inline]
    fn drop(&mut self) {
        IS_ALONE.set(self.was_alone);
    }
}

/// Waits until another thread has made `is_over` true.
pub(crate) fn wait_until(is_over: impl Fn() -> bool) {
    if !spin_until(Duration::from_millis(2), &is_over) {
        while !is_over() {
            thread::sleep(Duration::from_micros(50));
        }
    }
}

/// Waits without going to sleep, since waking takes longer than most jobs do. Returns `false` if
/// `patience` ran out first.
fn spin_until(patience: Duration, is_over: impl Fn() -> bool) -> bool {
    /// After this long, the awaited thread may be waiting for this one's core.
    const BEFORE_YIELDING: Duration = Duration::from_micros(40);

    let start = Instant::now();
    while !is_over() {
        match start.elapsed() {
            waited if waited > patience => return false,
            waited if waited > BEFORE_YIELDING => thread::yield_now(),
            _ => hint::spin_loop(),
        }
    }
    true
}
