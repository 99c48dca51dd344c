//! Goes back in time within the running app, a little in each frame.
//!
//! Only the app has the systems, so it must run the past ticks itself. A [`Cursor`] keeps how far it
//! has come in a snapshot. Each turn restores that, runs on, and returns to the present, all in silent mode.

use std::time::Instant;

use super::answer::NoAnswer;
use crate::app::App;
use crate::ecs::{Snapshot, World};
use crate::replay::Player;
use crate::replay::recording::{Recording, ReplayError, RunId};

/// Where the past comes from.
pub(super) enum Source {
    /// The recording that the app makes as it runs.
    Own,
    /// One that was made elsewhere. The app only lends its systems.
    File(Box<Recording>),
}

impl Source {
    pub(super) fn recording<'a>(&'a self, app: &'a App) -> Result<&'a Recording, ReplayError> {
        match self {
            Self::Own => app.live_recording(),
            Self::File(recording) => Ok(recording),
        }
    }

    /// The latest tick that can be shown.
    pub(super) fn present(&self, app: &App) -> u64 {
        match self {
            Self::Own => app.world().time().tick(),
            Self::File(recording) => recording.last_tick(),
        }
    }
}

/// One request's use of the app, which should end by the deadline.
pub(super) struct Turn<'a> {
    pub(super) app: &'a mut App,
    pub(super) source: &'a Source,
    pub(super) deadline: Instant,
}

impl Turn<'_> {
    pub(super) fn recording(&self) -> Result<&Recording, ReplayError> {
        self.source.recording(self.app)
    }

    pub(super) fn present(&self) -> u64 {
        self.source.present(self.app)
    }

    /// Lets `work` play the recording in silent mode, and then brings the present back.
    pub(super) fn replay<T>(
        &mut self,
        work: impl FnOnce(&mut App, &Recording) -> Result<T, ReplayError>,
    ) -> Result<T, ReplayError> {
        match self.source {
            Source::Own => self.app.with_own_recording(work),
            Source::File(recording) => self.app.silently(|app| work(app, recording))?,
        }
    }
}

/// A place in the recording.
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

    /// Calls `step` until that returns true or the time is up, and returns whether it did.
    ///
    /// Getting there and back takes long in a large world. The steps then get as long again, so that
    /// most of the time is not spent on the way.
    pub(super) fn run(
        &mut self,
        turn: &mut Turn<'_>,
        mut step: impl FnMut(&mut Player, &mut App, &Recording) -> Result<bool, ReplayError>,
    ) -> Result<bool, ReplayError> {
        let (began, deadline) = (Instant::now(), turn.deadline);
        turn.replay(|app, recording| {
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

/// The simulation at one past tick, in a world of its own.
#[derive(Default)]
pub(super) struct Past {
    pub(super) cursor: Cursor,
    pub(super) world: World,
    /// The tick that `world` is at, its run, and whether the replay got the recorded checksum.
    shown: Option<(u64, Option<RunId>, bool)>,
}

impl Past {
    /// Brings `world` to the end of a tick. A tick that panicked has no end, and is not run again.
    pub(super) fn reach(&mut self, turn: &mut Turn<'_>, tick: u64) -> Result<(), NoAnswer> {
        let recording = turn.recording()?;
        let recorded = recording.checksum(tick).ok_or_else(|| recording.no_such_tick(tick))?;
        let run = recording.run_id(tick);
        if self.shown.is_some_and(|shown| (shown.0, shown.1) == (tick, run)) {
            return Ok(());
        }
        self.shown = None;
        let mut agrees = false;
        let is_there = self.cursor.run(turn, |player, app, recording| {
            let is_there = player.approach(app, recording, tick)?;
            agrees = is_there && app.checksum().ok() == Some(recorded);
            Ok(is_there)
        })?;
        if !is_there {
            return Err(NoAnswer::Pending);
        }
        self.world.restore(&self.cursor.snapshot)?;
        self.shown = Some((tick, run, agrees));
        Ok(())
    }

    /// The tick that is shown, if replaying it gave another checksum than the game had.
    pub(super) fn diverged(&self) -> Option<u64> {
        self.shown.and_then(|(tick, _, agrees)| (!agrees).then_some(tick))
    }
}
