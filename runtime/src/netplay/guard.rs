//! Finds a frame phase that changes the simulation, which would otherwise show only as a desync.
//!
//! A checksum after each system would cost too much. So the guard looks at the write marks, and takes a
//! checksum only after a system that has borrowed something of the simulation mutably.

use super::client::{Shared, to_world};
use crate::app::App;
use crate::base::stamp::Stamp;
use crate::ecs::{ChangeCursor, Checkpoint, InterpolationRole, Structure, Table, World};
use crate::game::transform::ensure_copies;
use crate::schedule::{Observer, Writer};

/// What tells whether the simulation may have changed.
#[derive(Default)]
struct Marks {
    checkpoint: Checkpoint,
    structure: Structure,
    stamps: Vec<Stamp>,
}

impl Marks {
    /// Returns whether anything has been marked since the last call.
    fn advance(&mut self, world: &World) -> bool {
        let storage = world.storage();
        let cursor = ChangeCursor::exact(storage, self.checkpoint);
        let is_written = |table: &Table| {
            table.components().iter().enumerate().any(|(index, &id)| {
                cursor.is_borrowed(table, index)
                    && storage.types[id].data.info.role != InterpolationRole::Copy
            })
        };
        let structure = Structure::of(world);
        let stamps = || world.editable_slots().map(|(_, stamp)| stamp);
        let is_marked = structure != self.structure
            || !stamps().eq(self.stamps.iter().copied())
            || storage.simulation_tables().chain(storage.simulation_sets()).any(is_written);
        if is_marked {
            (self.checkpoint, self.structure) = (storage.clock.checkpoint(), structure);
            self.stamps = stamps().collect();
        }
        is_marked
    }
}

#[derive(Default)]
pub(super) struct FrameGuard {
    marks: Marks,
    /// The checksum that the frame phases must leave, if it has been taken. If not, it is `newest`'s.
    expected: Option<u64>,
    newest: Option<Shared>,
    /// Whether a frame phase has been seen to borrow the simulation. It is then likely to again, so the
    /// checksum is taken beforehand.
    is_wary: bool,
    pub(super) culprit: Option<&'static str>,
}

impl FrameGuard {
    /// Runs frame phases. `newest` is a snapshot of the app's tick, and `is_exact` says whether the game's
    /// own loop has had no chance to change the app since it was taken.
    pub(super) fn watch<T>(
        &mut self,
        app: &mut App,
        (newest, is_exact): (Shared, bool),
        phases: impl FnOnce(&mut App) -> T,
    ) -> T {
        // Presentation would do this, and the rows that it moves would look written.
        ensure_copies(app.world_mut());
        let is_marked = self.marks.advance(app.world());
        if is_marked || is_exact {
            let is_needed = self.is_wary || !is_exact;
            self.expected = is_needed.then(|| app.checksum().ok()).flatten();
        }
        self.newest = Some(newest);
        let (guard, outcome) = app.observed(std::mem::take(self), phases);
        *self = Self { newest: None, ..guard };
        outcome
    }
}

impl Observer for FrameGuard {
    fn after(&mut self, writer: Writer, world: &World) {
        if self.culprit.is_none() && self.marks.advance(world) {
            self.is_wary = true;
            self.expected =
                self.expected.or_else(|| to_world(&self.newest.as_ref()?.get())?.checksum().ok());
            if self.expected.is_some() && self.expected != world.checksum().ok() {
                self.culprit = Some(writer.name);
            }
        }
    }
}
