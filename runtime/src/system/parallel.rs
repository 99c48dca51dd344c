//! Splits a system's rows over threads.
//!
//! The rows are cut into the same blocks whatever the number of threads. Each job runs a stretch of
//! them with its own commands and events, and the jobs are finished in order. So nothing that the
//! system does can depend on the threads.

use super::rows::Span;

/// Waking a thread costs about as much as this many light rows.
const BLOCK: usize = 2048;

#[derive(Default)]
pub(super) struct Jobs {
    pub(super) blocks: Vec<Span>,
    #[cfg(feature = "parallel")]
    workers: Vec<threads::Worker>,
}

impl Jobs {
    /// Cuts `spans` into blocks, and returns how many jobs they are worth.
    pub(super) fn cut(&mut self, spans: &[Span]) -> usize {
        self.blocks.clear();
        let mut total = 0;
        for &span in spans {
            let rows = span.rows();
            total += rows.len();
            let block = |start: usize| span.part(start..rows.end.min(start + BLOCK));
            self.blocks.extend(rows.clone().step_by(BLOCK).map(block));
        }
        if total < 2 * BLOCK { 1 } else { threads::most_jobs().min(total / BLOCK) }
    }
}

#[cfg(not(feature = "parallel"))]
mod threads {
    pub(super) fn most_jobs() -> usize {
        1
    }
}

#[cfg(feature = "parallel")]
#[expect(unsafe_code, reason = "threads share the world, each for rows of its own")]
mod threads {
    use std::ptr::NonNull;

    use rayon::prelude::*;

    use super::Jobs;
    use crate::command::Queue;
    use crate::system::body::{Body, Scene};
    use crate::world::{Missing, World};

    /// What one job has to itself.
    pub(super) struct Worker {
        body: Body,
        errors: Vec<String>,
    }

    /// More jobs than threads, so that uneven rows still keep all of them busy.
    pub(super) fn most_jobs() -> usize {
        match rayon::current_num_threads() {
            1 => 1,
            threads => threads * 16,
        }
    }

    struct Shared(NonNull<World>);

    // SAFETY: a validated `parallel` system reaches only the tables, whose values are `Sync`, and
    // singletons that were fetched beforehand and are `Sync` too.
    unsafe impl Sync for Shared {}

    impl Jobs {
        /// Makes sure that there is a body for each of `jobs`.
        pub(in crate::system) fn hire(&mut self, jobs: usize, mut twin: impl FnMut() -> Body) {
            let hired = jobs.max(self.workers.len());
            self.workers.resize_with(hired, || Worker { body: twin(), errors: Vec::new() });
        }

        /// Runs the blocks as `jobs` jobs, which must have been hired.
        ///
        /// # Safety
        /// As for `Body::run`, and the system must have been validated as `parallel`.
        pub(in crate::system) unsafe fn run(
            &mut self,
            jobs: usize,
            world: &mut World,
            queue: &mut Queue,
            errors: &mut Vec<String>,
        ) -> Result<(), Missing> {
            let (workers, blocks) = (&mut self.workers[..jobs], &self.blocks);
            for Worker { body, errors } in &mut *workers {
                // A run that panicked has left its errors behind.
                errors.clear();
                body.erased().prepare(world)?;
            }
            let shared = &Shared(NonNull::from_mut(world));
            let start = |job: usize| job * blocks.len() / jobs;
            let all = workers.par_iter_mut().with_max_len(1).enumerate();
            all.try_for_each(move |(job, Worker { body, errors })| {
                let stretch = &blocks[start(job)..start(job + 1)];
                let (world, queue) = (shared.0, NonNull::dangling());
                body.tune_for(stretch);
                // SAFETY: no two stretches share a row, and a `parallel` system has no `Commands`.
                unsafe { body.run(&mut Scene { world, queue, errors, whole: false }, stretch) }
            })?;
            for worker in workers {
                worker.body.erased().finish(world, queue);
                errors.append(&mut worker.errors);
            }
            Ok(())
        }
    }
}
