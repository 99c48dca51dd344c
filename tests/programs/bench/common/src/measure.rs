//! Times the entries of a workload in turn, and checks that they all did the same work.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::checksum::Checksum;

/// Samples that an entry takes in a row. The first brings its data back into the cache.
const SAMPLES: usize = 3;

/// The least work in one sample, so that reading the clock does not count.
const ITEMS_PER_SAMPLE: usize = 20_000;

/// Who does the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Tickwork,
    Bevy,
    Hecs,
    Legion,
    Shipyard,
    Arrays,
    /// What tickwork is held against where none of the four peers takes part.
    Baseline(&'static str),
}

impl Engine {
    pub const PEERS: [Self; 4] = [Self::Bevy, Self::Hecs, Self::Legion, Self::Shipyard];
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tickwork => "tickwork",
            Self::Bevy => "bevy_ecs",
            Self::Hecs => "hecs",
            Self::Legion => "legion",
            Self::Shipyard => "shipyard",
            Self::Arrays => "plain arrays",
            Self::Baseline(name) => name,
        })
    }
}

/// The lowest figure of each engine that took part.
#[derive(Debug, Default)]
pub struct Figures(Vec<(Engine, f64)>);

impl Figures {
    pub fn record(&mut self, engine: Engine, figure: f64) {
        match self.0.iter_mut().find(|(known, _)| *known == engine) {
            Some((_, best)) => *best = best.min(figure),
            None => self.0.push((engine, figure)),
        }
    }

    /// Each engine's median over one or more runs.
    pub fn median(runs: &[Self]) -> Self {
        let median = |&(engine, _): &(Engine, f64)| {
            let mut figures: Vec<_> = runs.iter().filter_map(|run| run.of(engine)).collect();
            figures.sort_by(f64::total_cmp);
            (engine, figures[figures.len() / 2])
        };
        Self(runs[0].0.iter().map(median).collect())
    }

    pub fn of(&self, engine: Engine) -> Option<f64> {
        self.best(|known| known == engine).map(|(_, figure)| figure)
    }

    pub fn best(&self, among: impl Fn(Engine) -> bool) -> Option<(Engine, f64)> {
        self.0.iter().copied().filter(|entry| among(entry.0)).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

trait Subject {
    fn time(&mut self, runs: usize) -> Duration;
    fn checksum(&mut self) -> Checksum;
}

type Prepare<S> = Box<dyn Fn(&mut S) + Send>;

struct Closures<S, R, C> {
    state: S,
    /// Called before each run, and not timed.
    prepare: Option<Prepare<S>>,
    run: R,
    checksum: C,
}

impl<S, R: FnMut(&mut S), C: FnMut(&mut S) -> Checksum> Subject for Closures<S, R, C> {
    fn time(&mut self, runs: usize) -> Duration {
        let (batches, runs) = if self.prepare.is_some() { (runs, 1) } else { (1, runs) };
        let mut total = Duration::ZERO;
        for _ in 0..batches {
            if let Some(prepare) = &self.prepare {
                prepare(&mut self.state);
            }
            let start = Instant::now();
            for _ in 0..runs {
                (self.run)(black_box(&mut self.state));
            }
            total += start.elapsed();
        }
        total
    }

    fn checksum(&mut self) -> Checksum {
        (self.checksum)(&mut self.state)
    }
}

/// A subject with a thread pool of its own, which it enters before the clock starts.
struct Pooled<S>(ThreadPool, S);

impl<S: Subject + Send> Subject for Pooled<S> {
    fn time(&mut self, runs: usize) -> Duration {
        self.0.install(|| self.1.time(runs))
    }

    fn checksum(&mut self) -> Checksum {
        self.1.checksum()
    }
}

/// One way to do a workload. An engine may enter several, and its fastest counts.
pub struct Entry {
    pub engine: Engine,
    subject: Box<dyn Subject>,
}

impl Entry {
    /// An entry that does `run` to the same state again and again.
    pub fn new<S: 'static>(
        engine: Engine,
        state: S,
        run: impl FnMut(&mut S) + 'static,
        checksum: impl FnMut(&mut S) -> Checksum + 'static,
    ) -> Self {
        let subject = Box::new(Closures { state, prepare: None, run, checksum });
        Self { engine, subject }
    }

    /// An entry that gets a new state for each run. Making it and dropping it are not timed.
    pub fn fresh<S: 'static>(
        engine: Engine,
        renew: fn() -> S,
        run: impl FnMut(&mut S) + 'static,
        checksum: impl FnMut(&mut S) -> Checksum + 'static,
    ) -> Self {
        Self::prepared(engine, renew(), move |state| *state = renew(), run, checksum)
    }

    /// An entry that calls `prepare` before each run, without timing it.
    pub fn prepared<S: 'static>(
        engine: Engine,
        state: S,
        prepare: impl Fn(&mut S) + Send + 'static,
        run: impl FnMut(&mut S) + 'static,
        checksum: impl FnMut(&mut S) -> Checksum + 'static,
    ) -> Self {
        let subject = Box::new(Closures { state, prepare: Some(Box::new(prepare)), run, checksum });
        Self { engine, subject }
    }

    /// An entry that runs in a rayon pool of two threads. Every other entry has one thread.
    pub fn on_two_threads<S: Send + 'static>(
        engine: Engine,
        state: S,
        run: impl FnMut(&mut S) + Send + 'static,
        checksum: impl FnMut(&mut S) -> Checksum + Send + 'static,
    ) -> Self {
        let pool = ThreadPoolBuilder::new().num_threads(2).build().expect("threads can be started");
        let subject = Box::new(Pooled(pool, Closures { state, prepare: None, run, checksum }));
        Self { engine, subject }
    }
}

/// How long to go on measuring one workload.
#[derive(Debug, Clone, Copy)]
pub enum Effort {
    /// A few runs: enough for the checksums, and not for the figures.
    Check,
    /// At least `least` rounds, and then more until no figure has fallen by a hundredth for `calm`, or
    /// `most` has passed. On a shared machine each entry has to wait for a quiet moment of its own.
    Rounds { least: usize, calm: Duration, most: Duration },
}

/// The fewest nanoseconds per item that each engine took, over interleaved rounds.
///
/// Every entry runs equally often, so their checksums must agree at the end.
#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
pub fn race(items: usize, mut entries: Vec<Entry>, effort: Effort) -> Result<Figures, String> {
    let (runs, least_rounds, calm, most) = match effort {
        Effort::Check => (1, 1, Duration::ZERO, Duration::ZERO),
        Effort::Rounds { least, calm, most } => {
            (ITEMS_PER_SAMPLE.div_ceil(items).min(200), least, calm, most)
        }
    };
    let (mut figures, mut landmarks) = (Figures::default(), Figures::default());
    let (start, mut last_fall, mut rounds) = (Instant::now(), Instant::now(), 0);
    while rounds < least_rounds || (last_fall.elapsed() < calm && start.elapsed() < most) {
        for Entry { engine, subject } in &mut entries {
            for _ in 0..SAMPLES {
                let figure = subject.time(runs).as_secs_f64() * 1e9 / (runs * items) as f64;
                figures.record(*engine, figure);
                if landmarks.of(*engine).is_none_or(|landmark| figure < 0.99 * landmark) {
                    landmarks.record(*engine, figure);
                    last_fall = Instant::now();
                }
            }
        }
        rounds += 1;
    }
    let sums: Vec<_> = entries.iter_mut().map(|e| (e.engine, e.subject.checksum())).collect();
    let (first, expected) = sums[0];
    match sums.iter().find(|(_, sum)| !sum.agrees_with(expected)) {
        Some((other, sum)) => Err(format!("{first} has {expected:?}, but {other} has {sum:?}")),
        None => Ok(figures),
    }
}
