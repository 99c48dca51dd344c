//! Snapshots of an app's recent ticks.
//!
//! ```text
//! ............ confirmed ........ newest
//! all input known  |  some input predicted
//! ```
//!
//! No rollback goes behind `confirmed`, so only the snapshots from there on are needed. Those of the
//! last few checks are kept as well, so that a desync which is reported late can still be explained.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::app::{App, Tool};
use crate::ecs::{Snapshot, SnapshotError, World};
use crate::netplay::protocol::HostId;

/// How many confirmed checks are kept.
const CHECKS_KEPT: usize = 10;

/// A snapshot that several may hold.
#[derive(Clone, Default)]
pub(crate) struct Shared(Arc<Mutex<Snapshot>>);

impl Shared {
    /// A snapshot whose `Clone` has panicked is empty, and so still sound.
    pub(crate) fn get(&self) -> MutexGuard<'_, Snapshot> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A restore of the app itself would cost it display entities and transient components.
pub(crate) fn to_world(snapshot: &Snapshot) -> Option<World> {
    let mut world = World::default();
    world.restore(snapshot).ok().map(|()| world)
}

/// The state after one tick.
#[derive(Clone)]
pub(super) struct Kept {
    pub(super) tick: u64,
    pub(super) snapshot: Shared,
    /// `None` unless the tick is a check.
    pub(super) checksum: Option<u64>,
}

/// What a session leaves in its app.
#[derive(Default)]
pub(crate) struct Memory {
    /// The first host of the match that it played last, by which the machines of a rematch know each other.
    pub(crate) last_match: Option<HostId>,
    /// From the end of a session's frame to the app's next frame: the snapshots of the confirmed tick and
    /// of the newest one.
    predictions: Option<[Shared; 2]>,
}

impl Tool for Memory {
    fn before_frame(&mut self, _: &mut App) {
        self.predictions = None;
    }

    fn before_shutdown(&mut self, app: &mut App) {
        let Some([confirmed, newest]) = self.predictions.take() else { return };
        let (present, mut is_unchanged) = (app.checksum(), false);
        _ = app.rerun(&newest.get(), |app| is_unchanged = app.checksum() == present);
        if is_unchanged {
            _ = app.restore(&confirmed.get());
        }
    }
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// In order. It has the confirmed tick and the newest one.
    kept: VecDeque<Kept>,
    pub(crate) confirmed: u64,
    /// Snapshots that are kept for their buffers.
    spare: Vec<Shared>,
}

impl Timeline {
    /// Starts again from the app's present state, which counts as confirmed.
    pub(super) fn restart(&mut self, app: &App, is_check: bool) -> Result<(), SnapshotError> {
        self.discard(|_| true);
        self.confirmed = app.world().time().tick();
        self.save(app, is_check)
    }

    pub(crate) fn newest(&self) -> u64 {
        self.kept.back().map_or(self.confirmed, |kept| kept.tick)
    }

    /// Takes a snapshot of the present tick.
    pub(super) fn save(&mut self, app: &App, is_check: bool) -> Result<(), SnapshotError> {
        let (tick, snapshot) = (app.world().time().tick(), self.spare.pop().unwrap_or_default());
        app.snapshot_into(&mut snapshot.get())?;
        let checksum = is_check.then(|| app.checksum()).transpose()?;
        self.kept.push_back(Kept { tick, snapshot, checksum });
        app.world().refuse_hash_tables()
    }

    /// Makes the ticks up to this one final. Returns the checks among those that were not yet.
    pub(super) fn confirm(&mut self, tick: u64) -> Vec<(u64, u64)> {
        let before = std::mem::replace(&mut self.confirmed, tick);
        let checks = self.checks().filter_map(|kept| Some((kept.tick, kept.checksum?)));
        let new = checks.filter(|(tick, _)| *tick > before).collect();
        let oldest = self.checks().nth_back(CHECKS_KEPT - 1).map_or(0, |kept| kept.tick);
        self.discard(|kept| kept.tick < tick && (kept.checksum.is_none() || kept.tick < oldest));
        new
    }

    fn discard(&mut self, is_unwanted: impl Fn(&Kept) -> bool) {
        let is_free = |kept: &&Kept| is_unwanted(kept) && Arc::strong_count(&kept.snapshot.0) == 1;
        self.spare.extend(self.kept.iter().filter(is_free).map(|kept| kept.snapshot.clone()));
        self.kept.retain(|kept| !is_unwanted(kept));
    }

    /// The confirmed checks that are kept.
    pub(super) fn checks(&self) -> impl DoubleEndedIterator<Item = &Kept> {
        self.kept.iter().filter(|kept| kept.checksum.is_some() && kept.tick <= self.confirmed)
    }

    pub(crate) fn snapshot(&self, tick: u64) -> Option<&Shared> {
        self.kept.iter().find(|kept| kept.tick == tick).map(|kept| &kept.snapshot)
    }

    /// Goes back to a tick from the confirmed one on.
    pub(super) fn roll_back(&mut self, app: &mut App, tick: u64) -> Result<(), SnapshotError> {
        self.discard(|kept| kept.tick > tick);
        app.restore(&self.snapshot(tick).expect("each tick that was predicted is kept").get())
    }

    /// Has the app go back to the confirmed tick if it shuts down before its next frame, so that a
    /// save on exit holds no prediction. An app that the game has changed by then stays as it is.
    pub(crate) fn discard_predictions_at_shutdown(&self, app: &mut App) {
        let ends =
            self.snapshot(self.confirmed).cloned().zip(self.snapshot(self.newest()).cloned());
        app.tools.get_or_default::<Memory>().predictions =
            ends.filter(|_| self.confirmed != self.newest()).map(Into::into);
    }
}
