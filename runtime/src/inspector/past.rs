//! Goes back in time within the running app, a few milliseconds in each frame.
//!
//! Only the app has the systems, so it must run the past ticks itself. A [`Cursor`] keeps how far it
//! has come in a snapshot. Each turn restores that, runs on, and returns to the present, all in silent mode.

use std::time::Instant;

use super::answer::NoAnswer;
use crate::app::App;
use crate::ecs::{Snapshot, World};
use crate::replay::Player;
use crate::replay::recording::{Recording, ReplayError, RunId};

/// A place in the app's own recording.
#[derive(Default)]
pub(super) struct Cursor {
    player: Player,
    pub(super) snapshot: Snapshot,
    /// The run of its tick. A restore can replace that with another.
    recorded: Option<RunId>,
}

impl Cursor {
    /// The tick that it is at, unless the game has undone that since.
    pub(super) fn tick(&self, recording: &Recording) -> Option<u64> {
        let (_, tick) = self.player.position?;
        (recording.run_id(tick)? == self.recorded?).then_some(tick)
    }

    /// The tick since which those that it has played differ from the recorded ones.
    pub(super) fn diverged_at(&self) -> Option<u64> {
        self.player.diverged_at
    }

    /// Calls `step` until that returns true or the time is up, and returns whether it did.
    ///
    /// Getting there and back takes long in a large world. The steps then get as long again, so that
    /// most of the time is not spent on the way.
    pub(super) fn run(
        &mut self,
        app: &mut App,
        deadline: Instant,
        mut step: impl FnMut(&mut Player, &mut App, &Recording) -> Result<bool, ReplayError>,
    ) -> Result<bool, ReplayError> {
        let began = Instant::now();
        app.with_own_recording(|app, recording| {
            match self.tick(recording) {
                Some(_) => app.restore(&self.snapshot)?,
                None => self.player.position = None,
            }
            self.recorded = None;
            let deadline = deadline.max(Instant::now() + began.elapsed() * 2);
            let mut is_done = step(&mut self.player, app, recording)?;
            while !is_done && Instant::now() < deadline {
                is_done = step(&mut self.player, app, recording)?;
            }
            app.snapshot_into(&mut self.snapshot)?;
            self.recorded = recording.run_id(app.world().time().tick());
            Ok(is_done)
        })
    }
}

/// Fails unless the recording holds the end of this tick. A tick that panicked is not run again.
pub(super) fn check_recorded(recording: &Recording, tick: u64) -> Result<(), ReplayError> {
    recording.checksum(tick).map(drop).ok_or_else(|| recording.no_such_tick(tick))
}

/// The simulation at one past tick, in a world of its own.
#[derive(Default)]
pub(super) struct Past {
    pub(super) cursor: Cursor,
    world: World,
    /// The tick that `world` is at, its run, and whether the replay got the recorded checksum.
    shown: Option<(u64, Option<RunId>, bool)>,
}

impl Past {
    pub(super) fn world_at(
        &mut self,
        app: &mut App,
        tick: u64,
        deadline: Instant,
    ) -> Result<&World, NoAnswer> {
        let recording = app.live_recording()?;
        check_recorded(recording, tick)?;
        let (run, recorded) = (recording.run_id(tick), recording.checksum(tick));
        if self.shown.is_none_or(|shown| (shown.0, shown.1) != (tick, run)) {
            self.shown = None;
            let mut agrees = false;
            let approach = |player: &mut Player, app: &mut App, recording: &Recording| {
                let is_there = player.approach(app, recording, tick)?;
                agrees = is_there && app.checksum().ok() == recorded;
                Ok(is_there)
            };
            if Instant::now() >= deadline || !self.cursor.run(app, deadline, approach)? {
                return Err(NoAnswer::Pending);
            }
            self.world.restore(&self.cursor.snapshot)?;
            self.shown = Some((tick, run, agrees));
        }
        Ok(&self.world)
    }

    /// The tick that is shown, if replaying it gave another checksum than the game had.
    pub(super) fn diverged(&self) -> Option<u64> {
        self.shown.and_then(|(tick, _, agrees)| (!agrees).then_some(tick))
    }
}
