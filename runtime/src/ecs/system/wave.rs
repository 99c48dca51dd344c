//! Runs the jobs of one or more systems at the same time: a *wave*.
//!
//! Only the calls of the systems' functions go to other threads. Whatever reads or changes the world's
//! own state happens before or after them, on the caller's thread and in the order of the systems:
//!
//! 1. [`System::update_indexes`], for every system;
//! 2. [`System::make_jobs`], for every system, which selects and marks the rows;
//! 3. [`Wave::run`], which resolves the parameters' pointers, runs the jobs and queues their `Commands`;
//! 4. [`System::finish_jobs`], which delivers the events;
//! 5. [`System::report_jobs`], which may wait for later waves, so that errors come in the systems' order.
#![expect(unsafe_code, reason = "the jobs borrow different parts of one world, on several threads")]

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::block_copy::RowCopy;
use super::body::Body;
use super::footprint::Issues;
use super::jobs::{Job, Split};
use super::param::ParamContext;
use super::range::RowRange;
use super::runner::{RunContext, System, select_parts};
use super::setup::Setup;
use crate::base::spans::span;
use crate::base::threads::Team;
use crate::ecs::command::Turns;
use crate::ecs::storage::{RollbackPolicy, Storage};
use crate::ecs::world::{MissingSingleton, World};
use crate::order::NodeRef;

/// The buffers for running waves, which are kept so that a steady tick allocates nothing.
#[derive(Default)]
pub(crate) struct Wave {
    jobs: Vec<ListedJob>,
    turns: Turns,
}

/// What a wave has cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WaveTimes {
    /// From the start of the first job until the commands of all were queued.
    pub(crate) elapsed: Duration,
    /// About how long the caller would have taken for the jobs by itself.
    pub(crate) alone: Duration,
}

/// A job in the list that the threads take from.
struct ListedJob {
    #[allow(dead_code, reason = "it names the span, if there are spans")]
    system: NodeRef,
    job: NonNull<Job>,
    body: NonNull<Body>,
    copies_rows: bool,
    /// Its position among the jobs with `Commands`.
    turn: Option<usize>,
    /// The jobs begin in this order: the longest first, and otherwise as one thread would run them.
    order: (Reverse<Duration>, usize),
}

// SAFETY: the pointers are followed only during `Wave::run`, each by the one thread that has the job.
unsafe impl Send for ListedJob {}
// SAFETY: as above.
unsafe impl Sync for ListedJob {}

/// What the threads of one wave share.
struct Shared<'a> {
    copy: Option<(&'a dyn RowCopy, &'a Storage)>,
    turns: &'a Turns,
    caller: ThreadId,
}

// SAFETY: a `RowCopy` only looks up the addresses of columns in the storage, which nothing changes.
unsafe impl Sync for Shared<'_> {}

impl Wave {
    /// Runs the jobs that `systems` have made, with the help of `team` if there is one.
    ///
    /// # Safety
    /// Each system must have made its jobs for `cx.world`, and no row may have moved since. Either no
    /// two systems' footprints conflict, and each has been split only if its footprint allows that, or
    /// there is one system, which is `parallel`. `copy` must be valid for the rows of each system
    /// that was told to make it.
    pub(crate) unsafe fn run<'a>(
        &mut self,
        cx: &mut RunContext<'_>,
        systems: impl Iterator<Item = &'a mut System>,
        copy: Option<&dyn RowCopy>,
        team: Option<&Team>,
    ) -> WaveTimes {
        let pointers = cx.pointers();
        self.jobs.clear();
        for system in systems {
            // SAFETY: the world is the system's, and is borrowed mutably. No job is running yet.
            unsafe { self.prepare(system, pointers) };
        }
        // SAFETY: nothing changes the storage's own fields until the jobs have ended.
        let copy = copy.map(|copy| (copy, unsafe { &(*pointers.world.as_ptr()).storage }));
        self.order_jobs();

        let start = Instant::now();
        let shared = Shared { copy, turns: &self.turns, caller: thread::current().id() };
        // SAFETY: each job is run once, and the caller vouches that the jobs can run together.
        let run = |number: usize| unsafe { self.jobs[number].run(&shared) };
        let is_awaited = |number: usize| {
            self.jobs[number].turn.is_some_and(|position| self.turns.is_awaited(position))
        };
        // A job keeps its function's panic, but the game's subscriber of spans can panic too. A command
        // that stayed in a job's queue could later spawn an id that a restore has freed.
        let outcome = catch_unwind(AssertUnwindSafe(|| match team {
            Some(team) => team.run_in_turns(self.jobs.len(), &is_awaited, &run),
            None => (0..self.jobs.len()).for_each(run),
        }));
        let mut alone = Duration::ZERO;
        for mut listed in self.jobs.drain(..) {
            // SAFETY: the jobs have ended, and the systems are still borrowed.
            let job = unsafe { listed.job.as_mut() };
            // The commands of a job that panicked are queued too: the app then frees their ids.
            cx.queue.append(&mut job.queue, &mut cx.world.ids);
            // A helper that lost its core in the middle of a job has not saved the caller that time.
            alone += if job.ran_on_caller { job.took } else { job.took.min(2 * job.expected) };
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
        WaveTimes { elapsed: start.elapsed(), alone }
    }

    /// Resolves the pointers of a system's jobs, and lists the jobs unless a singleton is missing.
    ///
    /// # Safety
    /// As for [`Body::prepare`].
    unsafe fn prepare(&mut self, system: &mut System, pointers: ParamContext) {
        let System { node, body, jobs: Some(jobs), issues, .. } = system else { return };
        let (first, copies_rows) = (self.jobs.len(), jobs.copies_rows);
        let has_commands = *issues == Some(Issues::Commands);
        let mut turns = self.jobs.iter().rev().find_map(|it| it.turn).map_or(0, |last| last + 1);
        let prepared = jobs.with_bodies(body).try_for_each(|(job, body)| {
            let (turn, order) = (has_commands.then_some(turns), (Reverse(job.expected), 0));
            turns += 1;
            let (job, mut body) = (NonNull::from_mut(job), NonNull::from_mut(body));
            self.jobs.push(ListedJob { system: *node, job, body, copies_rows, turn, order });
            // SAFETY: the job was borrowed just now, and the caller vouches for the rest.
            unsafe {
                // The commands of the first job are the next ones anyway, so they need not be moved.
                let own_queue = NonNull::new_unchecked(&raw mut (*job.as_ptr()).queue);
                let queue = if turn > Some(0) { own_queue } else { pointers.queue };
                body.as_mut().prepare(ParamContext { queue, ..pointers })
            }
        });
        if let Err(missing) = prepared {
            self.jobs.truncate(first);
            jobs.clear();
            jobs.missing = Some(missing);
        }
    }

    /// Puts the longest jobs first. Those with `Commands` keep their order, since one that spawns
    /// waits for those before it.
    fn order_jobs(&mut self) {
        let (mut shortest_with_commands, mut turns) = (Reverse(Duration::MAX), 0);
        for (number, listed) in self.jobs.iter_mut().enumerate() {
            listed.order.1 = number;
            if listed.turn.is_some() {
                shortest_with_commands = shortest_with_commands.max(listed.order.0);
                (listed.order.0, turns) = (shortest_with_commands, turns + 1);
            }
        }
        self.jobs.sort_unstable_by_key(|listed| listed.order);
        self.turns.reset(turns);
    }
}

impl ListedJob {
    /// # Safety
    /// It must be called once, during the [`Wave::run`] that listed it.
    unsafe fn run(&self, shared: &Shared<'_>) {
        // Later jobs may be waiting for this one, whatever happens to it.
        let _ending = self.turn.map(|position| shared.turns.ending(position));
        span!("system", name = self.system.name());
        let (job, start) = (self.job.as_ptr(), Instant::now());
        // SAFETY: only this thread has the job and its body. The body reaches the job's queue through
        // a pointer of its own, so the job is borrowed only field by field until the call has ended.
        unsafe {
            (*job).queue.turn = self.turn.map(|position| shared.turns.turn(position));
            let copy = shared.copy.filter(|_| self.copies_rows);
            (*job).calls.run(&mut *self.body.as_ptr(), copy);
            let waited = (*job).queue.turn.take().and_then(|turn| turn.waited);
            (*job).took = start.elapsed().saturating_sub(waited.unwrap_or_default());
            (*job).ran_on_caller = thread::current().id() == shared.caller;
        }
    }
}

impl System {
    /// Forgets the outcome of its last jobs.
    pub(crate) fn clear_jobs(&mut self) {
        self.jobs.iter_mut().for_each(|jobs| jobs.clear());
    }

    /// Selects the rows and deals them out to jobs, which with `copies_rows` also make the deferred copy.
    pub(crate) fn make_jobs(&mut self, world: &mut World, split: Split<'_>, copies_rows: bool) {
        let Self { node, body, selection, chunks, jobs, .. } = self;
        world.assert_is(&body.world);
        let (mut ranges, keeps_ranges): (&[RowRange], _) = (&[], chunks.is_some());
        if let Some(selection) = selection {
            ranges = select_parts(selection, chunks.as_deref_mut(), body, world);
        }
        let jobs = jobs.get_or_insert_default();
        jobs.clear();
        jobs.copies_rows = copies_rows;
        jobs.deal(ranges, split, keeps_ranges);
        while jobs.bodies.len() + 1 < jobs.current().len() {
            // A system that can be split has no private slot, so these settings are not used.
            let setup = &mut Setup::new(world, *node, RollbackPolicy::Transient, 1);
            jobs.bodies.push(body.typed.duplicate(setup));
        }
        jobs.bodies.iter_mut().for_each(|copy| copy.choose_loop_of(body));
    }

    /// The rows that its last jobs had.
    pub(crate) fn job_ranges(&self) -> impl Iterator<Item = RowRange> {
        self.current_jobs().iter().flat_map(|job| &job.calls.ranges).copied()
    }

    /// How long its last jobs ran, all together; `None` if it has none.
    pub(crate) fn job_time(&self) -> Option<Duration> {
        self.current_jobs().iter().map(|job| job.took).reduce(|sum, took| sum + took)
    }

    pub(crate) fn has_panicked(&self) -> bool {
        self.current_jobs().iter().any(|job| job.calls.panic.is_some())
    }

    fn current_jobs(&self) -> &[Job] {
        self.jobs.as_ref().map_or(&[], |jobs| jobs.current())
    }

    /// Delivers what the jobs have buffered. As on one thread, a run that panicked delivers nothing.
    pub(crate) fn finish_jobs(&mut self, cx: &mut RunContext<'_>) {
        if self.current_jobs().is_empty() || self.has_panicked() {
            return;
        }
        let Self { body, selection, jobs, .. } = self;
        for (_, body) in jobs.get_or_insert_default().with_bodies(body) {
            body.finish(cx.world, cx.queue);
        }
        if let Some(selection) = selection {
            selection.record_seen(cx.world);
        }
    }

    /// Goes on with a job's panic or, if there was none, reports the jobs' errors.
    pub(crate) fn report_jobs(&mut self, cx: &mut RunContext<'_>) -> Result<(), MissingSingleton> {
        let Self { node, body, jobs: Some(jobs), .. } = self else { return Ok(()) };
        let panic = jobs.with_bodies(body).find_map(|(job, _)| job.calls.panic.take());
        if let Some(panic) = panic {
            jobs.clear();
            resume_unwind(panic);
        }
        for (job, _) in jobs.with_bodies(body) {
            job.calls.errors.drain(..).for_each(|message| cx.report(node.name(), message));
        }
        jobs.missing.take().map_or(Ok(()), Err)
    }
}
