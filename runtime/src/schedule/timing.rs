//! How long each system takes. The host supplies the clock, and the simulation never reads it.

use std::collections::HashMap;
use std::time::Duration;

use crate::ecs::{Cost, RunContext};
use crate::order::NodeRef;

/// What one system has cost, from [`App::take_timings`](crate::App::take_timings).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    system: NodeRef,
    cost: Cost,
}

impl Timing {
    fn none(system: NodeRef) -> Self {
        Self { system, cost: Cost::default() }
    }

    /// The system's name.
    pub fn system(&self) -> &'static str {
        self.system.name()
    }

    /// The module that declares the system.
    pub fn module(&self) -> &'static str {
        self.system.module()
    }

    /// How often it ran. A run covers all of its rows.
    pub fn runs(&self) -> u64 {
        self.cost.runs()
    }

    /// The sum of those runs. Applying its commands is not counted. Systems that ran side by side
    /// share the time that passed, in proportion to their work.
    pub fn total(&self) -> Duration {
        self.cost.total()
    }

    /// The longest of those runs.
    pub fn longest(&self) -> Duration {
        self.cost.longest()
    }
}

/// Is called around each run of a system. The executor is compiled once for each implementor, so an
/// app without timings or an observer pays nothing for them.
pub(super) trait Meter {
    type Start;
    /// False if it must see the world after each system.
    const ALLOWS_WAVES: bool = true;

    fn start(&mut self) -> Self::Start;
    fn stop(&mut self, system: NodeRef, start: Self::Start);

    /// Like `stop`, for systems that ran at the same time. Each comes with the time of its jobs.
    fn stop_together(&mut self, _: &mut dyn Iterator<Item = (NodeRef, Duration)>, _: Self::Start) {}

    #[inline]
    fn after_system(&mut self, _: NodeRef, _: &RunContext<'_>) {}

    #[inline]
    fn apply_commands(&mut self, cx: &mut RunContext<'_>) {
        cx.apply_commands();
    }
}

impl Meter for () {
    type Start = ();

    fn start(&mut self) {}
    fn stop(&mut self, _: NodeRef, (): ()) {}
}

pub(crate) struct Timings {
    clock: Box<dyn FnMut() -> Duration + Send>,
    /// What the host has not taken yet; `None` if the host has not asked for timings.
    by_system: Option<HashMap<NodeRef, Timing>>,
    /// For a tool that sets it: what each system has cost since then. Nothing resets it.
    pub(crate) lifetime: Option<HashMap<NodeRef, Timing>>,
}

impl Timings {
    pub(crate) fn new(clock: impl FnMut() -> Duration + Send + 'static) -> Self {
        Self { by_system: Some(HashMap::new()), ..Self::unlisted(clock) }
    }

    /// Timings that `App::take_timings` does not list.
    pub(crate) fn unlisted(clock: impl FnMut() -> Duration + Send + 'static) -> Self {
        Self { clock: Box::new(clock), by_system: None, lifetime: None }
    }

    fn add(&mut self, system: NodeRef, spent: Duration) {
        for all in self.by_system.iter_mut().chain(&mut self.lifetime) {
            all.entry(system).or_insert(Timing::none(system)).cost.add(spent);
        }
    }

    pub(super) fn take(&mut self, system: NodeRef) -> Option<Timing> {
        Some(self.by_system.as_mut()?.remove(&system).unwrap_or(Timing::none(system)))
    }
}

impl Meter for Timings {
    type Start = Duration;

    fn start(&mut self) -> Duration {
        (self.clock)()
    }

    fn stop(&mut self, system: NodeRef, start: Duration) {
        let spent = (self.clock)().saturating_sub(start);
        self.add(system, spent);
    }

    /// The systems share the time that has passed, in proportion to their work.
    fn stop_together(
        &mut self,
        systems: &mut dyn Iterator<Item = (NodeRef, Duration)>,
        start: Duration,
    ) {
        let spent = (self.clock)().saturating_sub(start);
        let least = Duration::from_nanos(1);
        let systems: Vec<_> = systems.map(|(system, work)| (system, work.max(least))).collect();
        let (mut work_left, mut left) = (systems.iter().map(|it| it.1).sum::<Duration>(), spent);
        for (system, work) in systems {
            let share = left.as_secs_f64() * work.div_duration_f64(work_left);
            let share = Duration::try_from_secs_f64(share).map_or(left, |share| share.min(left));
            (work_left, left) = (work_left.saturating_sub(work), left.saturating_sub(share));
            self.add(system, share);
        }
    }
}
