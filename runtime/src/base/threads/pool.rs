//! A team whose helpers are tasks in rayon's current pool.
//!
//! rayon's own `scope` and `par_iter` put a caller that is outside the pool to sleep until every task
//! has run, which costs two wake-ups and stalls behind a busy pool. Here the caller posts its jobs on
//! a [`Board`] that the helpers share, and a helper that arrives late just finds nothing to do.
#![expect(unsafe_code, reason = "helpers outlive the borrow of the jobs that they run")]

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::{Alone, Demand, IS_ALONE, spin_until, wait_until};

/// Whether this build can use threads, and so also has a clock.
pub(crate) const AVAILABLE: bool = true;

/// How long a helper waits for its team's next jobs before it goes back to the pool.
const LINGER: Duration = Duration::from_micros(200);

/// The threads of this process that lead a team or help one. Helpers join only while that is fewer
/// than the pool has, so many apps on one server do not take cores from each other. That also leaves
/// one thread of the pool free for a job that calls rayon itself.
static BUSY_THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static BOARD: Arc<Board> = Arc::default();
}

/// The calling thread and its helpers. They stay awake between runs, for as long as this lasts.
pub(crate) struct Team {
    /// `None` if it can have no helpers.
    board: Option<Arc<Board>>,
    limits: Limits,
    /// Only the board's own thread may post on it.
    not_send: PhantomData<*const ()>,
}

#[derive(Clone, Copy)]
struct Limits {
    /// The most threads in the team, the caller among them.
    size: usize,
    /// The most that [`BUSY_THREADS`] may be after a helper has joined.
    busy: usize,
}

/// Where one thread offers its jobs.
#[derive(Default)]
struct Board {
    /// It may be followed only by a thread that has claimed a job and not yet finished it.
    posted: AtomicPtr<Posted<'static>>,
    /// How many of the last jobs nobody has begun.
    unclaimed: AtomicUsize,
    unfinished: AtomicUsize,
    /// The helpers that have been spawned and have not left, whether or not they have started.
    helpers: AtomicUsize,
    /// The [`Team`]s that use this board. A system's preparation may make one inside the executor's.
    teams: AtomicUsize,
}

/// The jobs of one run.
struct Posted<'a> {
    job: &'a (dyn Fn(usize) + Sync),
    count: usize,
    panics: Mutex<Vec<(usize, Box<dyn Any + Send>)>>,
}

impl Team {
    /// This starts rayon's global pool, if the thread is in no other.
    pub(crate) fn new(demand: Demand) -> Self {
        let size = if IS_ALONE.get() { 1 } else { rayon::current_num_threads() };
        let board = BOARD.try_with(Arc::clone).ok().filter(|_| size > 1);
        if board.as_ref().is_some_and(|board| board.teams.fetch_add(1, Relaxed) == 0) {
            BUSY_THREADS.fetch_add(1, Relaxed);
        }
        let busy = if demand == Demand::AllThreads { usize::MAX } else { size };
        Self { board, limits: Limits { size, busy }, not_send: PhantomData }
    }

    /// The most threads that will run jobs at once.
    pub(crate) fn size(&self) -> usize {
        self.limits.size
    }

    /// Calls `job` once with each number below `jobs`. They begin in that order, the first on this
    /// thread, so a job may wait for an earlier one.
    ///
    /// If jobs panic, the earliest one's panic goes on from here, once no job is running.
    pub(crate) fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        let Some(board) = self.board.as_ref().filter(|_| jobs > 1 && !IS_ALONE.get()) else {
            return (0..jobs).for_each(job);
        };
        // A job that runs another app must not post over these. And a job that waits in rayon must
        // not be given a helper's task, whose later job could wait for that very job.
        let _alone = Alone::begin();
        let posted = Posted { job, count: jobs, panics: Mutex::default() };
        board.posted.store(ptr::from_ref(&posted).cast_mut().cast(), Relaxed);
        board.unfinished.store(jobs - 1, Relaxed);
        board.unclaimed.store(jobs - 1, Release);

        // Nothing from here to the end of the wait can unwind.
        board.recruit(self.limits);
        posted.run(0);
        board.run_unclaimed(self.limits);
        wait_until(|| board.unfinished.load(Acquire) == 0);

        let panics = posted.panics.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, panic)) = panics.into_iter().min_by_key(|&(number, _)| number) {
            resume_unwind(panic);
        }
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        if self.board.as_ref().is_some_and(|board| board.teams.fetch_sub(1, Relaxed) == 1) {
            BUSY_THREADS.fetch_sub(1, Relaxed);
        }
    }
}

impl Posted<'_> {
    fn run(&self, number: usize) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (self.job)(number))) {
            self.panics.lock().unwrap_or_else(PoisonError::into_inner).push((number, panic));
        }
    }
}

impl Board {
    fn run_unclaimed(self: &Arc<Self>, limits: Limits) {
        while let Ok(left) = self.unclaimed.try_update(Acquire, Relaxed, |left| left.checked_sub(1))
        {
            self.recruit(limits);
            // SAFETY: the claim came after the posting, and `Team::run` neither returns nor posts
            // again until this job is counted as finished. The job is `Sync`.
            let posted = unsafe { &*self.posted.load(Relaxed) };
            posted.run(posted.count - left);
            self.unfinished.fetch_sub(1, Release);
        }
    }

    /// Spawns up to two more helpers, if there are jobs and room for them. Each thread does this before
    /// each job, so the cost of waking a large pool is shared.
    fn recruit(self: &Arc<Self>, limits: Limits) {
        let one_more = |helpers: usize| (helpers + 1 < limits.size).then_some(helpers + 1);
        for _ in 0..self.unclaimed.load(Relaxed).min(2) {
            if BUSY_THREADS.load(Relaxed) >= limits.busy
                || self.helpers.try_update(Relaxed, Relaxed, one_more).is_err()
            {
                return;
            }
            let board = Arc::clone(self);
            rayon::spawn(move || {
                board.help(limits);
                board.helpers.fetch_sub(1, Relaxed);
            });
        }
    }

    fn help(self: &Arc<Self>, limits: Limits) {
        let one_more = |busy: usize| (busy < limits.busy).then_some(busy + 1);
        if IS_ALONE.get() || BUSY_THREADS.try_update(Relaxed, Relaxed, one_more).is_err() {
            return;
        }
        let _alone = Alone::begin();
        let has_ended = || self.teams.load(Relaxed) == 0;
        while spin_until(LINGER, || self.unclaimed.load(Relaxed) > 0 || has_ended()) && !has_ended()
        {
            self.run_unclaimed(limits);
        }
        BUSY_THREADS.fetch_sub(1, Relaxed);
    }
}
