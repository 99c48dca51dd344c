//! Times the entries of a workload in turn, and checks that they all did the same work.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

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
    /// What tickwork is held against where no peer takes part.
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

struct Closures<S, R, C> {
    state: S,
    renew: Option<fn() -> S>,
    run: R,
    checksum: C,
}

impl<S, R: FnMut(&mut S), C: FnMut(&mut S) -> Checksum> Subject for Closures<S, R, C> {
    fn time(&mut self, runs: usize) -> Duration {
        let (batches, runs) = if self.renew.is_some() { (runs, 1) } else { (1, runs) };
        let mut total = Duration::ZERO;
        for _ in 0..batches {
            if let Some(renew) = self.renew {
                self.state = renew();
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
        let subject = Box::new(Closures { state, renew: None, run, checksum });
        Self { engine, subject }
    }

    /// An entry that gets a new state for each run. Making it and dropping it are not timed.
    pub fn fresh<S: 'static>(
        engine: Engine,
        renew: fn() -> S,
        run: impl FnMut(&mut S) + 'static,
        checksum: impl FnMut(&mut S) -> Checksum + 'static,
    ) -> Self {
        let subject = Box::new(Closures { state: renew(), renew: Some(renew), run, checksum });
        Self { engine, subject }
    }
}

/// How long to go on measuring one workload.
#[derive(Debug, Clone, Copy)]
pub enum Effort {
    /// A few runs: enough for the checksums, and not for the figures.
    Check,
    /// At least five rounds, and then more until no figure has fallen by a hundredth for `calm`, or
    /// `most` has passed. On a shared machine each entry has to wait for a quiet moment of its own.
    Rounds { calm: Duration, most: Duration },
}

/// The fewest nanoseconds per item that each engine took, over interleaved rounds.
///
/// Every entry runs equally often, so their checksums must agree at the end.
#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
pub fn race(items: usize, mut entries: Vec<Entry>, effort: Effort) -> Result<Figures, String> {
    let (runs, least_rounds, calm, most) = match effort {
        Effort::Check => (1, 1, Duration::ZERO, Duration::ZERO),
        Effort::Rounds { calm, most } => (ITEMS_PER_SAMPLE.div_ceil(items).min(200), 5, calm, most),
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
