//! Keeps the ids that `Commands` give out in the order of one thread.
//!
//! `Commands::spawn` returns its id at once. So a job that spawns first waits until every job before
//! it has ended, and from then on has the world's unused ids to itself. A job that spawns nothing
//! never waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::base::threads::{serve_pool_until, wait_until};

/// For each of the jobs with `Commands` that run at one time, whether it has ended.
#[derive(Clone, Default)]
pub(crate) struct Turns(Arc<Vec<AtomicBool>>);

impl Turns {
    /// Begins again with `count` jobs, none of which has ended.
    pub(crate) fn reset(&mut self, count: usize) {
        if Arc::get_mut(&mut self.0).is_none() {
            *self = Self::default();
        }
        let flags = Arc::get_mut(&mut self.0).expect("no turn holds them");
        flags.clear();
        flags.resize_with(count, AtomicBool::default);
    }

    /// The turn of the job at `position`, in the order that one thread would run them in.
    pub(crate) fn turn(&self, position: usize) -> Turn {
        Turn { all: self.clone(), position, waited: None }
    }

    /// Whether any job comes after the one at `position`, and so may wait for it.
    pub(crate) fn is_awaited(&self, position: usize) -> bool {
        position + 1 < self.0.len()
    }

    /// Ends the job at `position` when the result is dropped. The job must take no id after that.
    pub(crate) fn ending(&self, position: usize) -> impl Drop {
        Ending(&self.0[position])
    }
}

struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Release);
    }
}

/// One job's place among the [`Turns`].
pub(crate) struct Turn {
    all: Turns,
    position: usize,
    /// How long the job has waited; `None` until its turn has come.
    pub(crate) waited: Option<Duration>,
}

impl Turn {
    /// Returns once every earlier job has ended.
    #[inline(never)]
    pub(super) fn wait(&mut self) {
        let earlier = &self.all.0[..self.position];
        let have_ended = || earlier.iter().rev().all(|ended| ended.load(Ordering::Acquire));
        self.waited.get_or_insert_with(|| {
            let start = Instant::now();
            serve_pool_until(have_ended);
            wait_until(have_ended);
            start.elapsed()
        });
    }
}
