//! Finds a game's own nondeterminism, on one machine.
//!
//! The test keeps, for each recent tick, a snapshot from before it and the checksums from after it.
//! After every tick it replays all of those, oldest first. Each replay starts from its own snapshot,
//! which holds the tick's input and whatever the host changed before it. State that no snapshot
//! holds is carried from one replay to the next, exactly as in a real rollback.
//!
//! A tick's first run also takes the checksum after each system. If a replay ends differently, it is
//! repeated with those checksums too, and the first that differs names the system.
//!
//! The replays run in silent mode, so the frame phases notice none of them.

use std::collections::VecDeque;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::inspect::{StepSums, explain};
use crate::app::{App, AppBuilder, Part, Tool};
use crate::ecs::{Checksums, Difference, Snapshot, SnapshotError};
use crate::game::transform::ensure_copies;
use crate::order::Phase;

/// The same as a session's `max_prediction`.
const DEFAULT_DEPTH: usize = 8;

/// Saves an app and loads that save.
type Reload = fn(&mut App) -> Result<(), String>;

pub(crate) struct SyncTest {
    /// How many ticks are replayed after each tick.
    depth: usize,
    /// If it is set, the last tick is also run from a save.
    pub(crate) reload: Option<Reload>,
    /// Oldest first.
    recent: VecDeque<FirstRun>,
    /// The branch of history that `recent` is on. The game's own restores and loads start another.
    branch: u64,
    /// The simulation as the running frame phase found it. It is kept for its buffers.
    before_phase: Snapshot,
}

/// What a tick did when it ran for real.
struct FirstRun {
    before: Snapshot,
    steps: StepSums,
    after: Snapshot,
    checksums: Checksums,
}

impl Default for SyncTest {
    fn default() -> Self {
        let (recent, before_phase) = (VecDeque::new(), Snapshot::default());
        Self { depth: DEFAULT_DEPTH, reload: None, recent, branch: 0, before_phase }
    }
}

/// The simulation just before or just after a frame phase.
struct PhaseState {
    checksums: Checksums,
    structure_changes: u64,
}

impl AppBuilder {
    /// Looks for nondeterminism, and reports it to [`on_error`](Self::on_error) by type and entity.
    ///
    /// After each tick the last eight are rolled back and run again, and the results must agree. No
    /// frame phase may change the simulation. It is slow, and meant for tests and playtests.
    pub fn sync_test(mut self) -> Self {
        self.tools.get_or_default::<SyncTest>();
        self
    }

    /// Turns on the [sync test](Self::sync_test), and sets how many ticks it rolls back. Match a
    /// session's `max_prediction`. The cost grows with the depth, and 0 fails the build.
    pub fn sync_test_depth(mut self, ticks: u32) -> Self {
        if ticks == 0 {
            self.mistake = Some(
                "the sync test must roll back at least one tick; give `sync_test_depth` 1 or more"
                    .to_owned(),
            );
        }
        self.tools.get_or_default::<SyncTest>().depth = ticks as usize;
        self
    }
}

impl Tool for SyncTest {
    fn around(&mut self, app: &mut App, part: Part, run: &mut dyn FnMut(&mut App)) {
        match part {
            Part::Tick => app.check_tick(self, run),
            Part::FramePhase(phase) => app.check_untouched(self, phase, run),
        }
    }
}

impl App {
    /// Runs a tick, replays the recent ones, and reports the first difference.
    fn check_tick(&mut self, test: &mut SyncTest, run: impl FnOnce(&mut Self)) {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.tick_and_record(test, run).map_err(|error| error.to_string())?;
            let present = &test.recent.back().expect("a tick was just added").after;
            self.in_silent_mode(present, |app| app.replay_recent(test))
        }));
        // A tick that has failed would be reported again by every replay that includes it.
        if !matches!(outcome, Ok(Ok(()))) {
            test.recent.clear();
        }
        if let Err(message) = outcome.unwrap_or_else(|panic| resume_unwind(panic)) {
            self.report(Phase::FixedStep.name(), message);
        }
    }

    fn tick_and_record(
        &mut self,
        test: &mut SyncTest,
        run: impl FnOnce(&mut Self),
    ) -> Result<(), SnapshotError> {
        if mem::replace(&mut test.branch, self.world.history.lineage.branch()) != test.branch {
            test.recent.clear();
        }
        let is_full = test.recent.len() >= test.depth;
        let oldest = test.recent.pop_front_if(|_| is_full);
        let (mut before, mut after) = oldest.map(|it| (it.before, it.after)).unwrap_or_default();
        let captured = self.world.capture(&mut before);
        let (steps, ()) = self.observed(StepSums::default(), run);
        captured?;
        self.world.checksum()?;
        self.world.refuse_hash_tables()?;
        if test.recent.is_empty() {
            self.world.environment()?;
        }
        let checksums = self.world.checksums()?;
        self.world.capture(&mut after)?;
        test.recent.push_back(FirstRun { before, steps, after, checksums });
        Ok(())
    }

    fn replay_recent(&mut self, test: &SyncTest) -> Result<(), String> {
        for (index, first) in test.recent.iter().enumerate() {
            if let Some((differences, cause)) = self.replay(first, None)? {
                let tick = self.world.time().tick();
                let which = match test.recent.len() {
                    len if index + 1 == len => "this tick".to_owned(),
                    len => format!("tick {tick}, in a rollback of {len} ticks,"),
                };
                return Err(format!(
                    "the sync test replayed {which} and got another {differences}; the tick depends \
                     on something that a snapshot does not hold, such as a static, a `transient` \
                     value, or a `derived` singleton that differs from what its function makes{cause}"
                ));
            }
        }
        if let (Some(first), Some(_)) = (test.recent.back(), test.reload)
            && let Some((differences, cause)) = self.replay(first, test.reload)?
        {
            return Err(format!(
                "the sync test ran this tick from a save and got another {differences}; a save does \
                 not hold all that the tick depends on, as when a `Serialize` leaves a field out{cause}"
            ));
        }
        Ok(())
    }

    /// Runs a tick again. If it ends differently, this lists the values and explains their cause.
    fn replay(
        &mut self,
        first: &FirstRun,
        reload: Option<Reload>,
    ) -> Result<Option<(String, String)>, String> {
        let rewind = |app: &mut Self| {
            app.restore(&first.before).map_err(|error| error.to_string())?;
            reload.map_or(Ok(()), |reload| reload(app))
        };
        rewind(self)?;
        self.tick_once();
        let checksums = self.world.checksums().map_err(|error| error.to_string())?;
        let differences = first.checksums.compare(&checksums);
        if differences.is_empty() {
            return Ok(None);
        }
        let replayed = self.snapshot().unwrap_or_default();
        rewind(self)?;
        let (steps, ()) = self.observed(StepSums::default(), Self::tick_once);
        let cause = explain(first.steps.first_difference(&steps), &first.after, &replayed);
        Ok(Some((list(&differences), cause)))
    }

    fn phase_state(&mut self, phase: Phase) -> Option<PhaseState> {
        // Presentation adds the previous and drawn copies, which moves rows. The next tick would do
        // the same, so that is no fault of the game: do it first.
        if phase == Phase::Presentation {
            ensure_copies(&mut self.world);
        }
        let checksums = self.world.checksums();
        let checksums =
            checksums.map_err(|error| self.report(phase.name(), error.to_string())).ok()?;
        Some(PhaseState { checksums, structure_changes: self.world.storage().structure_changes() })
    }

    /// Runs a frame phase, and reports whatever it has changed in the simulation.
    fn check_untouched(&mut self, test: &mut SyncTest, phase: Phase, run: impl FnOnce(&mut Self)) {
        let Some(before) = self.phase_state(phase) else { return run(self) };
        // If no snapshot can be taken, a finding shows no values. The next tick reports why not.
        if self.world.capture(&mut test.before_phase).is_err() {
            test.before_phase = Snapshot::default();
        }
        let (steps, ()) = self.observed(StepSums::default(), run);
        let Some(after) = self.phase_state(phase) else { return };
        let differences = before.checksums.compare(&after.checksums);
        let changed = match differences[..] {
            [] if before.structure_changes == after.structure_changes => return,
            [] => "the order of the rows".to_owned(),
            _ => list(&differences),
        };
        let writer = steps.first_change(before.checksums.total());
        let cause = explain(writer, &test.before_phase, &self.snapshot().unwrap_or_default());
        let message = format!(
            "the sync test saw this frame phase change {changed}, so the simulation depends on the \
             frame rate; make the change in a tick or, if no tick reads it, keep it in a display \
             entity or a `transient` type{cause}"
        );
        self.report(phase.name(), message);
    }
}

fn list(differences: &[Difference]) -> String {
    const SHOWN: usize = 4;
    // A singleton is more often the cause, and entities the effect.
    let mut differences: Vec<_> = differences.iter().collect();
    differences.sort_by_key(|difference| difference.entity().is_some());
    let names: Vec<_> = differences.iter().take(SHOWN).map(ToString::to_string).collect();
    let (names, more) = (names.join(", "), differences.len().saturating_sub(SHOWN));
    if more == 0 { names } else { format!("{names} and {more} more") }
}
