//! Decides from measured times whether a stage uses threads. No result depends on the decision.
//!
//! A stage is timed as a whole now and then. If it is long, each of its systems is timed for a few
//! runs. If threads could save enough of that, they get a trial, which must beat those times. They
//! then stay for as long as they save more than they cost. After each failure the next attempt comes
//! twice as late, so a machine with no core to spare loses next to nothing.

use std::time::Duration;

use super::Threads;

/// The least that threads must be able to save in a stage, which is about what waking one takes.
const WORTH_A_STAGE: Duration = Duration::from_micros(40);
/// What a wave costs for each of its systems, beyond a plain run.
const PER_MEMBER: Duration = Duration::from_nanos(300);
/// The least that threads must be able to save in a wave, once they are awake.
const WORTH_A_WAVE: Duration = Duration::from_micros(6);
/// A system is split into jobs of at least this length, on average.
const SHORTEST_JOB: Duration = Duration::from_micros(8);
/// More jobs than threads even out rows of unequal cost, and a helper that comes late.
pub(super) const JOBS_PER_THREAD: usize = 4;

/// One run in this many is timed. It is prime, so that it meets systems with `every` too.
const WATCH_PERIOD: u32 = 31;
const LONGEST_PAUSE: u32 = 32 * WATCH_PERIOD;
/// The fewest and the most runs in which each system is timed.
const MEASURED_RUNS: [u32; 2] = [3, 128];
/// A trial ends after this many wins, or this many losses.
const TRIAL: [u32; 2] = [3, 6];
/// How many times its own length a stage may save up, against runs in which a helper stalls.
const MOST_CREDIT: u32 = 16;

/// How long a system takes on one thread.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    latest: [Duration; 4],
    /// The second longest of those, so that a run which was interrupted does not count.
    pub(super) expected: Duration,
    /// What was expected when the system last ran plainly.
    pub(super) plain: Duration,
}

impl Cost {
    pub(super) fn record(&mut self, took: Duration) {
        self.latest.rotate_right(1);
        self.latest[0] = took;
        let mut sorted = self.latest;
        sorted.sort_unstable();
        self.expected = sorted[sorted.len() - 2];
    }

    pub(super) fn record_plain(&mut self, took: Duration) {
        self.record(took);
        self.plain = self.expected;
    }
}

/// What to do in a run that is not skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// Run plainly, and time the whole.
    Watching,
    /// Run plainly, and time each system.
    Measuring { runs: u32 },
    /// Run as waves, and compare with the plain times.
    Trial { wins: u32, losses: u32 },
    /// Run as waves. `credit` is what they have saved lately.
    Sharing { credit: Duration },
    /// Run as waves, whatever it costs.
    Forced,
}

/// The times of one run as waves.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SharedRun {
    /// The whole run, and what its systems took when they last ran plainly.
    pub(super) elapsed: Duration,
    pub(super) plain: Duration,
    /// The waves that were offered to other threads, and what their jobs would have taken on one.
    pub(super) shared_elapsed: Duration,
    pub(super) shared_alone: Duration,
}

pub(super) struct Policy {
    /// How many more runs are plain and untimed.
    skipped: u32,
    pub(super) mode: Mode,
    /// How many runs to skip after the next failure.
    pause: u32,
    /// The least saving that makes threads worth trying.
    threshold: Duration,
    /// How many measured runs it takes to have timed the slowest system twice.
    measured_runs: u32,
}

impl Policy {
    /// `slowest` is the largest `every` among the stage's systems.
    pub(super) fn new(threads: Threads, members: usize, slowest: u32) -> Self {
        // The first run finds the caches cold, and says little of the others.
        let (skipped, mode) = match threads {
            Threads::Always => (0, Mode::Forced),
            Threads::Auto | Threads::Off => (1, Mode::Measuring { runs: 0 }),
        };
        let threshold = WORTH_A_STAGE + PER_MEMBER * u32::try_from(members).expect("there are few");
        let measured_runs = slowest.saturating_mul(2).clamp(MEASURED_RUNS[0], MEASURED_RUNS[1]);
        Self { skipped, mode, pause: WATCH_PERIOD, threshold, measured_runs }
    }

    #[inline]
    pub(super) fn skips(&mut self) -> bool {
        self.skipped.checked_sub(1).map(|fewer| self.skipped = fewer).is_some()
    }

    pub(super) fn after_watching(&mut self, elapsed: Duration) {
        if elapsed >= self.threshold {
            self.mode = Mode::Measuring { runs: 0 };
        } else {
            self.pause = WATCH_PERIOD;
            self.watch();
        }
    }

    /// `saving` is the most that any number of threads could save.
    pub(super) fn after_measuring(&mut self, saving: Duration) {
        let Mode::Measuring { runs } = &mut self.mode else { return };
        *runs += 1;
        if *runs >= MEASURED_RUNS[0] && saving >= self.threshold {
            self.mode = Mode::Trial { wins: 0, losses: 0 };
        } else if *runs >= self.measured_runs {
            self.give_up();
        }
    }

    pub(super) fn after_sharing(&mut self, run: SharedRun, saving: Duration) {
        // Threads must save a twentieth, or they are not worth the other cores' time.
        let discounted = |time: Duration| time.saturating_sub(time / 20);
        match &mut self.mode {
            Mode::Watching | Mode::Measuring { .. } | Mode::Forced => {}
            _ if saving < self.threshold / 2 => self.watch(),
            // No heavy system was due.
            _ if run.shared_elapsed.is_zero() => {}
            Mode::Trial { wins, losses } => {
                *if run.elapsed < discounted(run.plain) { &mut *wins } else { &mut *losses } += 1;
                if *wins == TRIAL[0] {
                    self.mode = Mode::Sharing { credit: 2 * run.plain };
                } else if *losses == TRIAL[1] {
                    self.give_up();
                }
            }
            Mode::Sharing { credit } => {
                let most = MOST_CREDIT * run.shared_alone;
                match (*credit + discounted(run.shared_alone)).checked_sub(run.shared_elapsed) {
                    Some(left) if left < most => *credit = left,
                    Some(_) => (*credit, self.pause) = (most, WATCH_PERIOD),
                    None => self.give_up(),
                }
            }
        }
    }

    /// Runs plainly for a while, and for longer after each time.
    pub(super) fn give_up(&mut self) {
        (self.mode, self.skipped) = (Mode::Watching, self.pause - 1);
        self.pause = (2 * self.pause).min(LONGEST_PAUSE);
    }

    fn watch(&mut self) {
        (self.mode, self.skipped) = (Mode::Watching, WATCH_PERIOD - 1);
    }

    /// Whether to offer a wave to other threads, which could save `saving` of it.
    pub(super) fn shares_wave(&self, saving: Duration) -> bool {
        self.mode == Mode::Forced || saving >= WORTH_A_WAVE
    }

    /// How many jobs to make of a system that can be split.
    pub(super) fn jobs(&self, cost: Duration, threads: usize) -> usize {
        let most = threads * JOBS_PER_THREAD;
        let worth = usize::try_from(cost.as_nanos() / SHORTEST_JOB.as_nanos()).unwrap_or(most);
        if self.mode == Mode::Forced { most } else { worth.clamp(1, most) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays `runs` runs of a stage, and counts those that used threads. Each takes `plain`
    /// microseconds on one thread, and what `shared` says for its number on several.
    fn shared_runs(policy: &mut Policy, runs: u32, plain: u64, shared: fn(u32) -> u64) -> u32 {
        let (plain, mut count) = (Duration::from_micros(plain), 0);
        for number in 0..runs {
            if policy.skips() {
                continue;
            }
            match policy.mode {
                Mode::Watching => policy.after_watching(plain),
                Mode::Measuring { .. } => policy.after_measuring(plain),
                Mode::Trial { .. } | Mode::Sharing { .. } | Mode::Forced => {
                    let elapsed = Duration::from_micros(shared(number));
                    let run =
                        SharedRun { elapsed, plain, shared_elapsed: elapsed, shared_alone: plain };
                    policy.after_sharing(run, plain);
                    count += 1;
                }
            }
        }
        count
    }

    fn policy() -> Policy {
        Policy::new(Threads::Auto, 10, 1)
    }

    #[test]
    fn a_small_game_never_uses_threads_and_one_that_grows_soon_does() {
        let policy = &mut policy();
        assert_eq!(shared_runs(policy, 10_000, 20, |_| 10), 0);
        assert!(shared_runs(policy, 100, 500, |_| 300) > 60);
    }

    #[test]
    fn threads_that_pay_stay_through_a_stall_now_and_then() {
        let shared = |number| if number % 100 == 99 { 4_000 } else { 300 };
        assert!(shared_runs(&mut policy(), 10_000, 500, shared) > 9_990);
    }

    #[test]
    fn threads_that_save_nothing_are_tried_in_one_run_of_a_hundred() {
        let tried = shared_runs(&mut policy(), 10_000, 500, |_| 500);
        assert!((1..=100).contains(&tried), "{tried}");
    }

    #[test]
    fn threads_are_dropped_when_the_machine_gets_busy_and_come_back_afterwards() {
        let policy = &mut policy();
        shared_runs(policy, 1_000, 500, |_| 300);
        assert!(shared_runs(policy, 10_000, 500, |_| 900) < 120);
        assert!(shared_runs(policy, 2_000, 500, |_| 300) > 1_000);
    }

    #[test]
    fn one_interrupted_run_does_not_change_what_is_expected() {
        let mut cost = Cost::default();
        for micros in [10, 10, 4_000, 10] {
            cost.record(Duration::from_micros(micros));
        }
        assert_eq!(cost.expected, Duration::from_micros(10));
    }
}
