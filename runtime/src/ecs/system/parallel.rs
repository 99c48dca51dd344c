//! Splits the rows of a `parallel` system over threads.
//!
//! The rows are cut into the same blocks whatever the number of threads. Each job runs consecutive
//! blocks with its own buffers for commands and events, and the jobs are finished in order. So
//! nothing that the system does can depend on the threads.
#![cfg_attr(feature = "parallel", expect(unsafe_code, reason = "each thread has rows of its own"))]

#[cfg(feature = "parallel")]
use {
    super::{body::Body, param::ParamContext},
    crate::ecs::world::MissingSingleton,
    rayon::prelude::*,
};

use super::range::RowRange;

/// The rows in a block. Waking a thread costs about as much as this many light rows.
const BLOCK: usize = 2048;

#[derive(Default)]
pub(super) struct Jobs {
    /// Those that have yet to run.
    pub(super) blocks: Vec<RowRange>,
    /// Each job's own copy of the body, and the errors that it has returned.
    #[cfg(feature = "parallel")]
    workers: Vec<(Body, Vec<String>)>,
}

impl Jobs {
    /// Cuts `ranges` into `blocks`.
    pub(super) fn cut(&mut self, ranges: &[RowRange]) {
        self.blocks.clear();
        for &range in ranges {
            let rows = range.rows();
            let block = |start: usize| range.part(start..rows.end.min(start + BLOCK));
            self.blocks.extend(rows.clone().step_by(BLOCK).map(block));
        }
    }
}

#[cfg(feature = "parallel")]
impl Jobs {
    /// How many jobs the blocks are worth. There are more than threads, so that rows of uneven cost
    /// still keep every thread busy.
    pub(super) fn count(&self) -> usize {
        match self.blocks.iter().map(|block| block.len()).sum::<usize>() / BLOCK {
            0 | 1 => 1,
            _ if rayon::current_num_threads() == 1 => 1,
            full_blocks => full_blocks.min(rayon::current_num_threads() * 16),
        }
    }

    /// Makes sure that there is a body for each of `jobs`.
    pub(super) fn ensure_workers(&mut self, jobs: usize, mut new_body: impl FnMut() -> Body) {
        self.workers.resize_with(jobs.max(self.workers.len()), || (new_body(), Vec::new()));
    }

    /// Takes the steps of a run with each of the first `jobs` workers, and calls them on threads.
    ///
    /// # Safety
    /// As for `Body::prepare` and `Body::call`. The system must have been validated as `parallel`,
    /// so that it writes only its own rows and shares only what is `Sync`.
    #[inline(never)]
    pub(super) unsafe fn run(
        &mut self,
        jobs: usize,
        mut cx: ParamContext,
        all_errors: &mut Vec<String>,
    ) -> Result<(), MissingSingleton> {
        let (workers, blocks) = (&mut self.workers[..jobs], &self.blocks);
        for (body, errors) in &mut *workers {
            // A run that panicked has left its errors behind.
            errors.clear();
            // SAFETY: the caller's promise is passed on.
            unsafe { body.prepare(cx) }?;
        }
        let start = |job: usize| job * blocks.len() / jobs;
        workers.par_iter_mut().with_max_len(1).enumerate().for_each(|(job, (body, errors))| {
            let own_blocks = &blocks[start(job)..start(job + 1)];
            body.choose_loop(own_blocks);
            // SAFETY: the body is prepared, and no two jobs share a row.
            unsafe { body.call(own_blocks, errors) };
        });
        for (body, errors) in workers {
            // SAFETY: the calls have ended, so nothing borrows the world or the queue.
            unsafe { body.finish(cx.world.as_mut(), cx.queue.as_mut()) };
            all_errors.append(errors);
        }
        self.blocks.clear();
        Ok(())
    }
}
