//! One system's run as jobs, each of which has consecutive rows and can go to another thread.
//!
//! A job has its own copy of the parameters, and so its own buffers for events, commands and errors.
//! Those are handed over in the order of the jobs, so nothing depends on how the rows were split.
#![expect(unsafe_code, reason = "a job calls a body, and copies rows")]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::block_copy::RowCopy;
use super::body::Body;
use super::range::RowRange;
use crate::ecs::command::Queue;
use crate::ecs::storage::Storage;
use crate::ecs::world::MissingSingleton;

/// The most rows in a chunk of a `parallel` system, on any number of threads. Waking a thread costs
/// about as much as this many light rows.
const BLOCK: usize = 2048;

/// The rows that a job copies at a time. They are still in the nearest cache when it runs them.
const COPIED_ROWS: usize = 128;

/// The chunks of a `parallel` system, which are cut alike on any number of threads.
#[derive(Default)]
pub(super) struct FixedChunks(Vec<RowRange>);

impl FixedChunks {
    pub(super) fn cut(&mut self, ranges: &[RowRange]) -> &[RowRange] {
        self.0.clear();
        self.0.extend(ranges.iter().flat_map(|range| range.blocks(BLOCK)));
        &self.0
    }
}

/// How many jobs to make of a system's run.
#[derive(Clone, Copy)]
pub(crate) enum Split<'a> {
    /// So many if there are rows enough, for a run that is expected to take `cost` in all.
    Into { jobs: usize, cost: Duration },
    /// For a `parallel` system: one for each [`BLOCK`] of rows, up to what `most` says.
    ByBlocks { most: &'a dyn Fn() -> usize },
}

/// The jobs of one system. Their buffers are kept from run to run.
#[derive(Default)]
pub(super) struct Jobs {
    /// The first `count` are those of the present run.
    all: Vec<Job>,
    count: usize,
    /// A body for each job but the first, which has the system's own.
    pub(super) bodies: Vec<Body>,
    /// Whether the jobs also make the deferred copy of their rows.
    pub(super) copies_rows: bool,
    /// What kept the present run from starting.
    pub(super) missing: Option<MissingSingleton>,
}

/// It is aligned so that two threads' jobs share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Job {
    pub(super) calls: Calls,
    /// For a system with `Commands`.
    pub(super) queue: Queue,
    pub(super) expected: Duration,
    /// How long it ran, apart from waiting for its turn to spawn.
    pub(super) took: Duration,
    pub(super) ran_on_caller: bool,
}

/// A job's rows, and what the function has made of them.
#[derive(Default)]
pub(super) struct Calls {
    pub(super) ranges: Vec<RowRange>,
    pub(super) errors: Vec<String>,
    pub(super) panic: Option<Box<dyn Any + Send>>,
}

impl Jobs {
    /// Those of the present run.
    pub(super) fn current(&self) -> &[Job] {
        &self.all[..self.count]
    }

    /// Each job of the present run with its body. `own` is the system's.
    pub(super) fn with_bodies<'a>(
        &'a mut self,
        own: &'a mut Body,
    ) -> impl Iterator<Item = (&'a mut Job, &'a mut Body)> {
        self.all[..self.count].iter_mut().zip(std::iter::once(own).chain(&mut self.bodies))
    }

    /// Forgets the last run, of which a panic may have left errors behind.
    pub(super) fn clear(&mut self) {
        for job in &mut self.all[..self.count] {
            job.calls.ranges.clear();
            job.calls.errors.clear();
            job.calls.panic = None;
        }
        (self.count, self.missing) = (0, None);
    }

    /// Deals `ranges` out to new jobs. With `keeps_ranges`, each range goes whole to one job.
    ///
    /// The jobs get shorter towards the end, so that the threads finish at nearly the same time.
    pub(super) fn deal(&mut self, ranges: &[RowRange], split: Split<'_>, keeps_ranges: bool) {
        let rows: usize = ranges.iter().map(|range| range.len()).sum();
        let (count, cost) = match split {
            Split::Into { jobs, cost } => (jobs.min(rows).max(1), cost),
            Split::ByBlocks { .. } if rows < 2 * BLOCK => (1, Duration::ZERO),
            Split::ByBlocks { most } => ((rows / BLOCK).min(most()), Duration::ZERO),
        };
        self.all.resize_with(count.max(self.all.len()), Job::default);
        self.count = count;
        let (mut ranges, mut rest, mut dealt) = (ranges.iter().copied(), None, 0);
        for (job, later_jobs) in self.all.iter_mut().zip((0..count).rev()) {
            let (first, end) = (dealt, rows - rows_of_last(later_jobs, count, rows));
            while dealt < end
                && let Some(mut range) = rest.take().or_else(|| ranges.next())
            {
                if !keeps_ranges && range.len() > end - dealt {
                    let (all, middle) = (range.rows(), range.rows().start + end - dealt);
                    rest = Some(range.part(middle..all.end));
                    range = range.part(all.start..middle);
                }
                dealt += range.len();
                job.calls.ranges.push(range);
            }
            #[expect(clippy::cast_precision_loss, reason = "there are fewer than 2^31 rows")]
            let share = if count == 1 { 1.0 } else { (dealt - first) as f64 / rows as f64 };
            job.expected = cost.mul_f64(share);
        }
    }
}

/// How many of `rows` the last `jobs` of `count` jobs get together. Each gets at least one.
fn rows_of_last(jobs: usize, count: usize, rows: usize) -> usize {
    let [jobs, count, extra] = [jobs, count, rows.saturating_sub(count)].map(|it| it as u64);
    let share = jobs + extra * jobs * jobs / (count * count);
    usize::try_from(share).expect("it is no more than `rows`")
}

impl Calls {
    /// Calls the function for the job's rows, and keeps a panic for later. `copy` is made of all of
    /// them even then.
    ///
    /// # Safety
    /// As for [`Body::call`] and [`RowCopy::copy`].
    pub(super) unsafe fn run(&mut self, body: &mut Body, copy: Option<(&dyn RowCopy, &Storage)>) {
        let Self { ranges, errors, panic, .. } = self;
        let Some((copy, storage)) = copy else {
            // SAFETY: the caller's promise is passed on.
            *panic = catch_unwind(AssertUnwindSafe(|| unsafe { body.call(ranges, errors) })).err();
            return;
        };
        let blocks = ranges.iter().flat_map(|range| range.blocks(COPIED_ROWS));
        // SAFETY: the rows are the job's own, and the function holds none of them between two calls.
        let mut copied = blocks.inspect(|&block| unsafe { copy.copy(storage, block) });
        // SAFETY: the caller's promise is passed on.
        let call = |block| unsafe { body.call(&[block], errors) };
        *panic = catch_unwind(AssertUnwindSafe(|| copied.by_ref().for_each(call))).err();
        copied.for_each(drop);
    }
}
