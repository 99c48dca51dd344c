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
use std::time::{Duration, Instant};

use super::arrivals::Arrivals;
use super::{Alone, Demand, IS_ALONE, spin_until, wait_until};

/// Whether this build can use threads, and so also has a clock.
pub(crate) const AVAILABLE: bool = true;

/// How long a helper waits for its team's next jobs before it goes back to the pool.
const LINGER: Duration = Duration::from_micros(200);

/// How long a thread of a pool waits before it runs the pool's other tasks. One of those may be long, so
/// that is only for a wait which seems stuck.
const STALL: Duration = Duration::from_millis(10);

/// The threads of this process that lead a team or help one. Helpers join only while that is fewer
/// than the pool has, so many apps on one server do not take cores from each other.
static BUSY_THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static BOARD: Arc<Board> = Arc::default();
}

/// Must come before any wait for the game's code on another thread. That code may have given the pool a
/// task, and this thread may be the only one left to run it. Outside a pool it returns at once.
pub(crate) fn serve_pool_until(is_over: impl Fn() -> bool) {
    if rayon::current_thread_index().is_some() {
        let start = Instant::now();
        wait_until(|| {
            while !is_over() {
                if start.elapsed() < STALL || rayon::yield_now() != Some(rayon::Yield::Executed) {
                    return false;
                }
            }
            true
        });
    }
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
    arrivals: Arrivals,
}

/// The jobs of one run.
struct Posted<'a> {
    job: &'a (dyn Fn(usize) + Sync),
    is_awaited: &'a (dyn Fn(usize) -> bool + Sync),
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

    /// Calls `job` once with each number below `jobs`. No job may wait for another.
    ///
    /// If jobs panic, the earliest one's panic goes on from here, once no job is running.
    pub(crate) fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        self.run_in_turns(jobs, &|_| false, job);
    }

    /// Like [`run`](Self::run), but a job may wait for those earlier ones for which `is_awaited` holds.
    /// `is_awaited` must not panic.
    pub(crate) fn run_in_turns(
        &self,
        jobs: usize,
        is_awaited: &(dyn Fn(usize) -> bool + Sync),
        job: &(dyn Fn(usize) + Sync),
    ) {
        let Some(board) = self.board.as_ref().filter(|_| jobs > 1 && !IS_ALONE.get()) else {
            return (0..jobs).for_each(job);
        };
        // A job that runs another app must not post over these. And a job that waits in rayon must
        // not be given a helper's task, whose later job could wait for that very job.
        let _alone = Alone::begin();
        let posted = Posted { job, is_awaited, count: jobs, panics: Mutex::default() };
        board.posted.store(ptr::from_ref(&posted).cast_mut().cast(), Relaxed);
        board.unfinished.store(jobs - 1, Relaxed);
        board.unclaimed.store(jobs - 1, Release);

        // Nothing from here to the end of the wait can unwind.
        board.run(&posted, 0, self.limits);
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

impl Board {
    fn run_unclaimed(self: &Arc<Self>, limits: Limits) {
        while let Ok(left) = self.unclaimed.try_update(Acquire, Relaxed, |left| left.checked_sub(1))
        {
            // SAFETY: the claim came after the posting, and `Team::run_in_turns` neither returns nor
            // posts again until this job is counted as finished. The job is `Sync`.
            let posted = unsafe { &*self.posted.load(Relaxed) };
            self.run(posted, posted.count - left, limits);
            self.unfinished.fetch_sub(1, Release);
        }
    }

    /// Calls for help with the remaining jobs, and runs one. It keeps that job's panic for later.
    fn run(self: &Arc<Self>, posted: &Posted<'_>, number: usize, limits: Limits) {
        let job = || (posted.job)(number);
        let run = || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(job)) {
                posted.panics.lock().unwrap_or_else(PoisonError::into_inner).push((number, panic));
            }
        };
        if (posted.is_awaited)(number) {
            // Whoever is called later cannot join until this job has ended.
            self.recruit(usize::MAX, limits);
            self.arrivals.run_awaited(run);
        } else {
            // Each thread calls two more, so the cost of waking a large pool is shared.
            self.recruit(2, limits);
            run();
        }
    }

    /// Spawns up to `most` more helpers, if there are jobs and room for them.
    fn recruit(self: &Arc<Self>, most: usize, limits: Limits) {
        let one_more = |helpers: usize| (helpers + 1 < limits.size).then_some(helpers + 1);
        for _ in 0..self.unclaimed.load(Relaxed).min(most) {
            if BUSY_THREADS.load(Relaxed) >= limits.busy
                || self.helpers.try_update(Relaxed, Relaxed, one_more).is_err()
            {
                return;
            }
            let board = Arc::clone(self);
            board.arrivals.call();
            rayon::spawn(move || {
                board.help(limits);
                board.helpers.fetch_sub(1, Relaxed);
            });
        }
    }

    fn help(self: &Arc<Self>, limits: Limits) {
        let may_join = self.arrivals.arrive();
        let one_more = |busy: usize| (busy < limits.busy).then_some(busy + 1);
        if IS_ALONE.get() || BUSY_THREADS.try_update(Relaxed, Relaxed, one_more).is_err() {
            return;
        }
        let _alone = Alone::begin();
        let has_ended = || self.teams.load(Relaxed) == 0;
        let has_jobs = || self.unclaimed.load(Relaxed) > 0;
        if spin_until(LINGER, may_join) {
            while spin_until(LINGER, || has_jobs() || has_ended()) && !has_ended() {
                self.run_unclaimed(limits);
            }
        }
        BUSY_THREADS.fetch_sub(1, Relaxed);
    }
}
