//! Shares a built-in pass over a large table between threads.

use std::sync::{Mutex, PoisonError};

use crate::base::threads::{AVAILABLE, Demand, Team};

/// A thread that gets fewer rows than this is not worth waking.
const LEAST_ROWS: usize = 1 << 15;

/// Calls `work` for stretches of `output` that together cover it, each with its first index.
#[inline]
pub(super) fn in_stretches<T: Send>(output: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
    if !AVAILABLE || output.len() < 2 * LEAST_ROWS {
        return work(0, output);
    }
    let team = Team::new(Demand::SpareThreads);
    let rows = output.len().div_ceil(team.size()).max(LEAST_ROWS);
    let count = output.len().div_ceil(rows);
    let stretches = Mutex::new(output.chunks_mut(rows).enumerate());
    team.run(count, &|_| {
        let next = stretches.lock().unwrap_or_else(PoisonError::into_inner).next();
        let (index, stretch) = next.expect("there is one for each job");
        work(index * rows, stretch);
    });
}
