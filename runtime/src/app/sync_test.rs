//! Finds a game's own nondeterminism, on one machine.

use std::fmt::Write;

use super::App;
use crate::order::Phase;
use crate::transform::ensure_copies;
use crate::world::{Checksums, Difference, Snapshot, SnapshotError};

#[derive(Debug, Default)]
pub(super) struct SyncTest {
    before_tick: Snapshot,
}

/// The simulation as a frame phase found it.
pub(super) struct Baseline {
    checksums: Checksums,
    structure_changes: u64,
}

impl App {
    pub(super) fn tick_twice(&mut self) {
        let mut before =
            self.sync_test.as_mut().map(std::mem::take).unwrap_or_default().before_tick;
        let captured = self.world.capture(&mut before);
        self.tick_once();
        let message = match captured.and_then(|()| self.replay(&before)) {
            Ok(differences) if differences.is_empty() => None,
            Ok(differences) => Some(format!(
                "the sync test replayed this tick and got another {}; the tick depends on something \
                 that a snapshot does not hold, such as a static, a `transient` value, or the frame's \
                 delta, count or alpha",
                list(&differences)
            )),
            Err(error) => Some(error.to_string()),
        };
        self.sync_test = Some(SyncTest { before_tick: before });
        if let Some(message) = message {
            self.report(Phase::FixedStep.name(), message);
        }
    }

    fn replay(&mut self, before: &Snapshot) -> Result<Vec<Difference>, SnapshotError> {
        // The clock must count the tick once.
        let (first, clock) = (self.world.checksums()?, self.time().clone());
        self.world.restore(before)?;
        self.time().pretend_another_frame();
        self.tick_once();
        *self.time() = clock;
        Ok(first.compare(&self.world.checksums()?))
    }

    pub(super) fn baseline(&mut self, phase: Phase) -> Option<Baseline> {
        // It moves rows, but as the next tick would have.
        if phase == Phase::Presentation {
            ensure_copies(&mut self.world);
        }
        let checksums =
            self.world.checksums().map_err(|error| self.report(phase.name(), error.to_string()));
        Some(Baseline {
            checksums: checksums.ok()?,
            structure_changes: self.world.storage.structure_changes(),
        })
    }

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
    let mut text = names.join(", ");
    if differences.len() > SHOWN {
        _ = write!(text, " and {} more", differences.len() - SHOWN);
    }
    text
}
