//! Finds a game's own nondeterminism, on one machine.

use super::App;
use crate::order::Phase;
use crate::transform::ensure_copies;
use crate::world::{Checksums, Difference, Snapshot, SnapshotError};

/// The simulation as a frame phase found it.
pub(super) struct Baseline {
    checksums: Checksums,
    structure_changes: u64,
}

impl App {
    /// Runs a tick, rolls it back, runs it again, and reports any difference.
    pub(super) fn tick_twice(&mut self) {
        let mut before = self.sync_test.replace(Snapshot::default()).unwrap_or_default();
        let captured = self.world.capture(&mut before);
        self.tick_once();
        let outcome = captured.and_then(|()| self.replay(&before));
        self.sync_test = Some(before);
        let message = match outcome {
            Ok(differences) if differences.is_empty() => return,
            Ok(differences) => format!(
                "the sync test replayed this tick and got another {}; the tick depends on something \
                 that a snapshot does not hold, such as a static, a `transient` value, or the frame's \
                 delta, count or alpha",
                list(&differences)
            ),
            Err(error) => error.to_string(),
        };
        self.report(Phase::FixedStep.name(), message);
    }

    fn replay(&mut self, before: &Snapshot) -> Result<Vec<Difference>, SnapshotError> {
        // The clock is put back afterwards, so that its counters include the tick only once.
        let (first, clock) = (self.world.checksums()?, self.world.time().clone());
        self.world.restore(before)?;
        self.world.time_mut().pretend_another_frame();
        self.tick_once();
        *self.world.time_mut() = clock;
        Ok(first.compare(&self.world.checksums()?))
    }

    pub(super) fn baseline(&mut self, phase: Phase) -> Option<Baseline> {
        // Presentation adds the previous and drawn copies, which moves rows. The next tick would do
        // the same, so that is no fault of the game: do it first.
        if phase == Phase::Presentation {
            ensure_copies(&mut self.world);
        }
        let checksums = self.world.checksums();
        let checksums =
            checksums.map_err(|error| self.report(phase.name(), error.to_string())).ok()?;
        Some(Baseline { checksums, structure_changes: self.world.storage.structure_changes() })
    }

    /// Reports whatever a frame phase has changed in the simulation.
    pub(super) fn check_untouched(&mut self, phase: Phase, before: &Baseline) {
        let Some(after) = self.baseline(phase) else { return };
        let differences = before.checksums.compare(&after.checksums);
        let changed = match differences[..] {
            [] if before.structure_changes == after.structure_changes => return,
            [] => "the order of the rows".to_owned(),
            _ => list(&differences),
        };
        let is_inbox = |difference: &Difference| difference.name().starts_with("EventReader<");
        let otherwise = if differences.iter().any(is_inbox) {
            "if the event is a player's order, mark it `#[event(input)]`"
        } else {
            "if no tick reads it, keep it in a display entity or a `transient` type"
        };
        let message = format!(
            "the sync test saw this frame phase change {changed}, so the simulation depends on the \
             frame rate; make the change in a tick or, {otherwise}"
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
