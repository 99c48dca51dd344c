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
    pub(super) bodies: Vec<Box<dyn super::body::Body>>,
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
    use crate::world::{Missing, World};

    /// More jobs than threads, so that uneven rows still keep all of them busy.
    pub(super) fn most_jobs() -> usize {
        match rayon::current_num_threads() {
            1 => 1,
            threads => threads * 4,
        }
    }

    struct Shared(NonNull<World>);

    // SAFETY: a validated `parallel` system reaches only the tables, whose values are `Sync`, and
    // singletons that were fetched beforehand and are `Sync` too.
    unsafe impl Sync for Shared {}

    impl Jobs {
        /// Runs the blocks as `jobs` jobs, for which there must be bodies.
        ///
        /// # Safety
        /// As for `Body::call`, and the system must have been validated as `parallel`.
        pub(in crate::system) unsafe fn run(
            &mut self,
            jobs: usize,
            world: &mut World,
            queue: &mut Queue,
            errors: &mut Vec<String>,
        ) -> Result<(), Missing> {
            let bodies = &mut self.bodies[..jobs];
            bodies.iter_mut().try_for_each(|body| body.prepare(world))?;
            let shared = &Shared(NonNull::from_mut(world));
            let stretches = self.blocks.par_chunks(self.blocks.len().div_ceil(jobs));
            bodies.par_iter_mut().zip(stretches).for_each(move |(body, blocks)| {
                // SAFETY: no two stretches share a row, and a `parallel` system has no `Commands`.
                unsafe { body.call(shared.0, NonNull::dangling(), blocks) };
            });
            for body in bodies {
                body.finish(world, queue, errors);
            }
            Ok(())
        }
    }
}
