//! Stands in for `pool.rs` in a build without threads.
#![expect(clippy::unused_self, reason = "the methods are those of the real team")]

use super::Demand;

pub(crate) const AVAILABLE: bool = false;

pub(crate) fn serve_pool_until(_: impl Fn() -> bool) {}

pub(crate) struct Team;

impl Team {
    pub(crate) fn new(_: Demand) -> Self {
        Self
    }

    pub(crate) fn size(&self) -> usize {
        1
    }

    pub(crate) fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..jobs).for_each(job);
    }

    pub(crate) fn run_in_turns(
        &self,
        jobs: usize,
        _: &(dyn Fn(usize) -> bool + Sync),
        job: &(dyn Fn(usize) + Sync),
    ) {
        self.run(jobs, job);
    }
}
