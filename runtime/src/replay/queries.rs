//! The questions that can be asked of a recording.

use std::any::TypeId;
use std::fmt;
use std::ops::RangeInclusive;

use super::player::{Player, ticks_in};
use super::trace::{FieldChange, Trace};
use super::tracer::Tracer;
use super::writes::{Place, Write, WriteFinder};
use crate::app::App;
use crate::data::{Component, Singleton};
use crate::entity::Entity;
use crate::recording::{Recording, ReplayError};
use crate::time::{Delta, Frame};
use crate::world::SnapshotError;

/// An app that runs on a [`Recording`], and so can go to any of its ticks.
///
/// Only [`tick_fixed`](Self::tick_fixed) runs the frame phases. If a recorded tick panicked, each
/// method that reaches that tick panics in the same way. The replay can be used again afterwards.
pub struct Replay {
    app: App,
    recording: Recording,
    player: Player,
    /// The simulation's checksum when the app was last lent out mutably.
    lent_with: Option<Result<u64, SnapshotError>>,
}

impl Replay {
    /// Puts `app` at the recording's first tick. Build it as the recorded app was built.
    ///
    /// It may be of a changed build. State that it no longer has is left out, and
    /// [`verify`](Self::verify) says where the two first differ.
    ///
    /// # Errors
    /// If the app cannot load the recording's first save.
    pub fn new(mut app: App, recording: Recording) -> Result<Self, ReplayError> {
        app.stop_recording();
        let mut replay = Self { app, recording, player: Player::default(), lent_with: None };
        replay.seek(replay.recording.first_tick())?;
        Ok(replay)
    }

    /// The app, at the tick that the last call has reached.
    pub fn app(&self) -> &App {
        &self.app
    }

    /// The app, to run its frame phases with [`end_frame`](App::end_frame), or to set a `transient`
    /// value. A change to the simulation lasts until the replay next moves.
    pub fn app_mut(&mut self) -> &mut App {
        self.lent_with.get_or_insert_with(|| self.app.checksum());
        &mut self.app
    }

    /// The app, to play on from the present tick.
    pub fn into_app(self) -> App {
        self.app
    }

    /// The recording.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    fn parts(&mut self) -> (&mut Player, &mut App, &Recording) {
        if self.lent_with.take().is_some_and(|lent_with| lent_with != self.app.checksum()) {
            self.player.position = None;
        }
        (&mut self.player, &mut self.app, &self.recording)
    }

    /// Goes to the end of a tick, forwards or backwards. It loads the nearest earlier save if that
    /// is quicker than playing on, and it compares no checksum.
    ///
    /// # Errors
    /// If the recording does not hold the tick, or this build cannot load what it needs of it.
    pub fn seek(&mut self, tick: u64) -> Result<(), ReplayError> {
        let (player, app, recording) = self.parts();
        player.seek(app, recording, tick)
    }

    /// Runs one frame, as [`App::tick_fixed`] does, but with the recording's next ticks. Call it in
    /// your loop to watch the game. The pause and the time scale apply, and after the last finished
    /// tick only the frame phases run.
    ///
    /// # Errors
    /// As for [`seek`](Self::seek). The frame phases have run even then.
    pub fn tick_fixed(&mut self, delta: impl Into<Delta>) -> Result<Frame, ReplayError> {
        let now = self.player.position.map_or(self.app.world().time().tick(), |(_, tick)| tick);
        // The frame phases go through `app_mut`, so that what they do to the simulation is undone.
        let due = self.app_mut().begin_frame(delta);
        let ahead = self.recording.run_ticks(now + 1, self.recording.last_tick());
        let ticks: Vec<_> = (0..due).zip(ahead).map(|(_, tick)| tick).collect();
        let played = ticks.into_iter().try_for_each(|tick| {
            let (player, app, recording) = self.parts();
            player.play(app, recording, tick).map(drop)
        });
        let frame = self.app_mut().end_frame();
        played.map(|()| frame)
    }

    /// Plays every tick from the start, and compares each checksum with the recorded one.
    ///
    /// # Errors
    /// At the first [tick](ReplayError::tick) that differs, where the app then is. Otherwise as for
    /// [`seek`](Self::seek).
    pub fn verify(&mut self) -> Result<(), ReplayError> {
        let (player, app, recording) = self.parts();
        player.position = None;
        for tick in recording.run_ticks(0, recording.end()) {
            if let Some(recorded) = player.play(app, recording, tick)?
                && recorded != app.checksum()?
            {
                player.position = None;
                let unknown = app.world_and_catalog().1.ignored.clone();
                return Err(ReplayError::Diverged { tick, unknown });
            }
        }
        Ok(())
    }

    /// Each change to an entity's component in these ticks, in order. Adding and removing it count.
    ///
    /// # Errors
    /// As for [`seek`](Self::seek) to the last of the ticks.
    pub fn writes<C: Component>(
        &mut self,
        entity: Entity,
        ticks: RangeInclusive<u64>,
    ) -> Result<Vec<Write>, ReplayError> {
        self.writes_to(Place::Component(entity, TypeId::of::<C>()), &ticks)
    }

    /// [`writes`](Self::writes) for a singleton.
    ///
    /// # Errors
    /// As for `writes`.
    pub fn singleton_writes<S: Singleton>(
        &mut self,
        ticks: RangeInclusive<u64>,
    ) -> Result<Vec<Write>, ReplayError> {
        let slot = self.app.world_mut().singleton_slot::<S>();
        self.writes_to(Place::Slot(slot), &ticks)
    }

    fn writes_to(
        &mut self,
        place: Place,
        ticks: &RangeInclusive<u64>,
    ) -> Result<Vec<Write>, ReplayError> {
        let (player, app, recording) = self.parts();
        let mut ticks = seek_before(player, app, recording, ticks)?;
        let (finder, outcome) = app.observed(WriteFinder::new(place, app.world()), |app| {
            ticks.try_for_each(|tick| player.play(app, recording, tick).map(drop))
        });
        outcome.map(|()| finder.found)
    }

    /// What each system changed in these ticks.
    ///
    /// # Errors
    /// As for [`seek`](Self::seek) to the last of the ticks, or if more than 2²² fields changed.
    pub fn trace(&mut self, ticks: RangeInclusive<u64>) -> Result<Trace, ReplayError> {
        let (player, app, recording) = self.parts();
        trace(player, app, recording, &ticks)
    }

    /// The first change in these ticks that turns a float into a NaN. The app is left at that tick.
    ///
    /// # Errors
    /// As for [`seek`](Self::seek) to the last of the ticks.
    pub fn first_nan(
        &mut self,
        ticks: RangeInclusive<u64>,
    ) -> Result<Option<FieldChange>, ReplayError> {
        let (player, app, recording) = self.parts();
        let ticks = seek_before(player, app, recording, &ticks)?;
        let mut tracer = Tracer::new(app.world());
        for tick in ticks {
            tracer.tick(app, |app| player.play(app, recording, tick).map(drop))?;
            if let Some(change) = tracer.trace.changes_where(|[_, after]| after.is_nan()).next() {
                return Ok(Some(change));
            }
            (tracer.trace.ticks, tracer.fields) = (Vec::new(), 0);
        }
        Ok(None)
    }
}

/// Goes to the tick before the first of `ticks` that the game has run, and returns all of those.
fn seek_before<'a>(
    player: &mut Player,
    app: &mut App,
    recording: &'a Recording,
    ticks: &RangeInclusive<u64>,
) -> Result<impl Iterator<Item = u64> + use<'a>, ReplayError> {
    let mut ticks = ticks_in(recording, ticks)?.peekable();
    ticks.peek().map_or(Ok(()), |first| player.seek(app, recording, first - 1))?;
    Ok(ticks)
}

fn trace(
    player: &mut Player,
    app: &mut App,
    recording: &Recording,
    ticks: &RangeInclusive<u64>,
) -> Result<Trace, ReplayError> {
    let ticks = seek_before(player, app, recording, ticks)?;
    let mut tracer = Tracer::new(app.world());
    for tick in ticks {
        tracer.tick(app, |app| player.play(app, recording, tick).map(drop))?;
    }
    Ok(tracer.finish())
}

impl App {
    /// [`Replay::trace`] of this app's own recording. The app runs those ticks again, with its
    /// `transient` values as they are now, and then returns to the present. No frame phase notices.
    ///
    /// # Errors
    /// As for [`recording`](Self::recording), [`snapshot`](Self::snapshot) and `Replay::trace`.
    pub fn trace(&mut self, ticks: RangeInclusive<u64>) -> Result<Trace, ReplayError> {
        self.off_the_record(|app, recording| trace(&mut Player::default(), app, recording, &ticks))
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("tick", &self.app.world().time().tick())
            .field("recording", &self.recording)
            .finish_non_exhaustive()
    }
}
