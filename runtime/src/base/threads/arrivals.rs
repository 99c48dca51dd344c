//! Decides when a helper may join its team, so that a job which waits for an earlier one cannot hang.
//!
//! A thread that waits inside rayon runs other tasks meanwhile, on top of its stack. So a helper may
//! arrive on a thread that is in the middle of a task of one of the team's own jobs. If it then took a
//! job that waits for that one, neither could end, and rayon cannot tell us what is on a stack.
//!
//! But a job that begins after a helper has arrived can have nothing below that helper. So a helper
//! joins only once the *awaited* jobs that began before it arrived have ended. Every wait is then for
//! something that began later than the waiter, as all of rayon's own are, and so there is no cycle.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::spin_until;

/// How long an awaited job holds back for a helper that has been called. Waking a thread takes less.
const GRACE: Duration = Duration::from_micros(100);

/// The helpers that are on their way to one team, and that team's awaited jobs.
#[derive(Default)]
pub(super) struct Arrivals {
    on_their_way: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last_call: Option<Instant>,
    /// The number that the next awaited job gets.
    next: u64,
    /// The numbers of those that are running, in rising order.
    running: Vec<u64>,
}

impl Arrivals {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Must come before a helper's task is spawned.
    pub(super) fn call(&self) {
        self.state().last_call = Some(Instant::now());
        self.on_their_way.fetch_add(1, Relaxed);
    }

    /// Must be the first thing that a helper's task does. The result says whether it may join yet.
    pub(super) fn arrive(&self) -> impl Fn() -> bool {
        let first_later = self.state().next;
        self.on_their_way.fetch_sub(1, Release);
        move || self.state().running.first().is_none_or(|&oldest| oldest >= first_later)
    }

    /// Runs a job that later ones may wait for. `job` must not unwind.
    pub(super) fn run_awaited(&self, job: impl FnOnce()) {
        let last_call = self.state().last_call;
        let grace = last_call.map_or(Duration::ZERO, |call| GRACE.saturating_sub(call.elapsed()));
        spin_until(grace, || self.on_their_way.load(Acquire) == 0);

        let mut state = self.state();
        let number = state.next;
        state.next += 1;
        state.running.push(number);
        drop(state);
        job();
        self.state().running.retain(|&other| other != number);
    }
}
