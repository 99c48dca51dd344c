//! How long tickwork's own work takes, and which types keep it from skipping what is unchanged.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::World;
use crate::ecs::access::{DataKind, InterpolationRole, without_modules};

/// How often something ran, and for how long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    runs: u64,
    total: Duration,
    longest: Duration,
}

impl Cost {
    /// How often it ran.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The sum of those runs.
    pub fn total(&self) -> Duration {
        self.total
    }

    /// The longest of those runs.
    pub fn longest(&self) -> Duration {
        self.longest
    }

    pub(crate) fn add(&mut self, spent: Duration) {
        self.runs += 1;
        self.total = self.total.saturating_add(spent);
        self.longest = self.longest.max(spent);
    }
}

/// A kind of work that tickwork does outside any system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OwnWork {
    /// Applying the commands that wait at one point of the schedule, with the hooks that they call.
    Commands,
    /// Taking a snapshot.
    Snapshots,
    /// Restoring one.
    Restores,
    /// Taking the checksum.
    Checksums,
    /// Encoding a save or, for one that another thread encodes, copying the simulation.
    Saves,
    /// Decoding a save, and putting it into effect.
    Loads,
}

impl OwnWork {
    const ALL: [Self; 6] = [
        Self::Commands,
        Self::Snapshots,
        Self::Restores,
        Self::Checksums,
        Self::Saves,
        Self::Loads,
    ];
}

type Costs = [Cost; OwnWork::ALL.len()];

/// What tickwork's own work has cost on the app's thread, from
/// [`App::take_own_timings`](crate::App::take_own_timings). It prints as a report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnTimings {
    costs: Costs,
    never_skipped: Vec<NeverSkipped>,
}

impl OwnTimings {
    /// The cost of one kind of work, whether the game, a session or a recording asked for it.
    pub fn of(&self, work: OwnWork) -> Cost {
        self.costs[work as usize]
    }

    /// The types in the simulation that are copied and hashed whole every time, by name.
    pub fn never_skipped(&self) -> &[NeverSkipped] {
        &self.never_skipped
    }
}

impl fmt::Display for OwnTimings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (work, Cost { runs, total, longest }) in OwnWork::ALL.iter().zip(self.costs) {
            writeln!(f, "{work:?}: {total:?} in {runs} runs, the longest {longest:?}")?;
        }
        self.never_skipped.iter().try_for_each(|it| writeln!(f, "{it}"))
    }
}

/// A type that might change through `&`, so that its values always count as written. It prints as a
/// sentence that says why, and what to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NeverSkipped {
    name: String,
    part: String,
}

impl NeverSkipped {
    /// The name of the component or the singleton. For a `Local` it names the system too.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type, of one of its fields at any depth, that tickwork cannot see to be free of cells,
    /// locks and atomics.
    pub fn part(&self) -> &str {
        &self.part
    }
}

impl fmt::Display for NeverSkipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "`{}` is never skipped, since its `{}` might change through `&`; derive `Checksum` for \
             each type of yours in that, or hold only `Copy` types and standard collections",
            self.name, self.part
        )
    }
}

/// The host's clock, with the costs that the host has not taken yet.
struct Meter {
    clock: Box<dyn FnMut() -> Duration + Send>,
    costs: Costs,
}

/// A handle to a [`Meter`]. Work that borrows the world is timed through a clone of it.
#[derive(Clone)]
pub(crate) struct SharedMeter(Arc<Mutex<Meter>>);

impl SharedMeter {
    pub(crate) fn new(clock: impl FnMut() -> Duration + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Meter { clock: Box::new(clock), costs: Costs::default() })))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Meter) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn now(&self) -> Duration {
        self.with(|meter| (meter.clock)())
    }
}

/// One run of some work, which ends when this is dropped.
pub(crate) struct Running {
    meter: SharedMeter,
    work: OwnWork,
    start: Duration,
}

impl Drop for Running {
    fn drop(&mut self) {
        let spent = self.meter.now().saturating_sub(self.start);
        self.meter.with(|meter| meter.costs[self.work as usize].add(spent));
    }
}

impl World {
    /// Times `work` for as long as the result lives, if the app has timings and is not silent.
    #[inline]
    #[must_use]
    pub(crate) fn start_timing(&self, work: OwnWork) -> Option<Running> {
        let meter = self.meter.as_ref().filter(|_| !self.is_silent())?;
        Some(Running { meter: meter.clone(), work, start: meter.now() })
    }

    pub(crate) fn take_own_timings(&self) -> OwnTimings {
        let Some(meter) = &self.meter else { return OwnTimings::default() };
        let costs = meter.with(|meter| std::mem::take(&mut meter.costs));
        OwnTimings { costs, never_skipped: self.never_skipped() }
    }

    /// It leaves out tickwork's own types, which the game cannot change.
    fn never_skipped(&self) -> Vec<NeverSkipped> {
        let tables = self.storage.simulation_tables().chain(self.storage.simulation_sets());
        let components =
            tables.flat_map(|table| self.storage.columns(table)).filter_map(|(it, _)| {
                let part =
                    it.unfrozen_part.filter(|_| it.data.info.role != InterpolationRole::Copy)?;
                Some((it.data.info.present_name(), part))
            });
        let entries = self.slots.entries().iter().filter(|entry| entry.is_simulated());
        let slots = entries.filter_map(|entry| {
            let (info, part) = (entry.slot.data_type().info, entry.slot.mutability.unfrozen_part?);
            let has_fields = info.kind == DataKind::Singleton && part != (info.path)();
            (has_fields || info.name == "Local").then(|| (entry.present_name(), part))
        });
        let mut all: Vec<_> = components
            .chain(slots)
            .map(|(name, part)| NeverSkipped { name, part: without_modules(part) })
            .collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
