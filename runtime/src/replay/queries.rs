//! The questions that can be asked of a recording.

use std::any::TypeId;
use std::fmt;
use std::ops::RangeInclusive;

use super::environment::Comparison;
use super::lent::Lent;
use super::playback::Playback;
use super::player::Player;
use super::recorder::Recorder;
use super::trace::{FieldChange, Trace};
use super::tracer::Tracer;
use super::writes::{Write, WriteFinder};
use crate::app::App;
use crate::diagnose::inspect::Place;
use crate::ecs::{Component, Entity, Singleton};
use crate::replay::recording::{Recording, ReplayError};
use crate::save::SaveMode;
use crate::time::{Delta, Frame};

/// An app that runs on a [`Recording`], and so can go to any of its ticks.
///
/// Only [`tick_fixed`](Self::tick_fixed) runs the frame phases. If a recorded tick panicked, each
/// method that reaches that tick panics in the same way. The replay can be used again afterwards.
///
/// A call that would show another game than the recorded one gives [`ReplayError::Diverged`].
/// Requests to [`Saves`](crate::Saves) are ignored, so that a replay leaves the player's files alone.
pub struct Replay {
    app: App,
    recording: Recording,
    player: Player,
    /// The simulation as it was when the app was last lent out mutably.
    lent: Option<Lent>,
    /// The builder's `rename_saved` pairs, without those that the player has added.
    renamed: Vec<(String, String)>,
    allows_divergence: bool,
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
        app.tools.remove::<Recorder>();
        app.set_save_mode(SaveMode::Replay);
        let renamed = app.catalog().renamed.clone();
        let mut player = Player::new(&mut app, &recording)?;
        player.seek(&mut app, &recording, recording.first_tick())?;
        Ok(Self { app, recording, player, lent: None, renamed, allows_divergence: false })
    }

    /// Lets every call but [`verify`](Self::verify) go on when a tick ends with another checksum
    /// than the recorded one, to see what a changed build makes of the recorded input.
    pub fn allow_divergence(&mut self) {
        self.allows_divergence = true;
    }

    /// The app, at the tick that the last call has reached.
    pub fn app(&self) -> &App {
        &self.app
    }

    /// The app, to run its frame phases with [`end_frame`](App::end_frame), or to set a `transient`
    /// value. A change to the simulation lasts until the replay next moves.
    pub fn app_mut(&mut self) -> &mut App {
        self.lent.get_or_insert_with(|| Lent::new(self.app.world()));
        &mut self.app
    }

    /// The app, to play on from the present tick. From now on it serves the requests to
    /// [`Saves`](crate::Saves), and a load refuses the types that this build lacks.
    pub fn into_app(mut self) -> App {
        self.app.set_save_mode(SaveMode::Play);
        let catalog = self.app.world_and_catalog().1;
        (catalog.ignored, catalog.renamed) = (Vec::new(), self.renamed);
        self.app
    }

    /// The app and the recording, for a tool that plays it itself. The app stays a replay's.
    pub(crate) fn into_parts(self) -> (App, Recording) {
        (self.app, self.recording)
    }

    /// The recording.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    fn playback(&mut self) -> (Playback<'_>, &mut App) {
        if self.lent.take().is_some_and(|lent| !lent.is_unchanged(self.app.world())) {
            self.player.position = None;
        }
        let Self { app, recording, player, allows_divergence, .. } = self;
        (Playback { player, recording, allows_divergence: *allows_divergence }, app)
    }

    /// Goes to the end of a tick, forwards or backwards. It loads the nearest earlier save if that
    /// is quicker than playing on. A build that has not made the recording may never reach that
    /// save, so it plays each tick on the way, the first time.
    ///
    /// # Errors
    /// If the recording does not hold the tick, or this build cannot load what it needs of it. Also
    /// if the ticks since that save lead to another state than the recorded one, in which the app
    /// then is.
    pub fn seek(&mut self, tick: u64) -> Result<(), ReplayError> {
        let (mut playback, app) = self.playback();
        playback.seek(app, tick)
    }

    /// Runs one frame, as [`App::tick_fixed`] does, but with the recording's next ticks. Call it in
    /// your loop to watch the game. The pause and the time scale apply, and after the last finished
    /// tick only the frame phases run.
    ///
    /// # Errors
    /// As for [`seek`](Self::seek). The frame's ticks end at the one that failed, and the frame
    /// phases run even then.
    pub fn tick_fixed(&mut self, delta: impl Into<Delta>) -> Result<Frame, ReplayError> {
        let now = self.player.position.map_or(self.app.world().time().tick(), |(_, tick)| tick);
        // The frame phases go through `app_mut`, so that what they do to the simulation is undone.
        let due = self.app_mut().begin_frame(delta);
        let ahead = self.recording.run_ticks(now + 1, self.recording.last_tick());
        let ticks: Vec<_> = (0..due).zip(ahead).map(|(_, tick)| tick).collect();
        let played = ticks.into_iter().try_for_each(|tick| {
            let (mut playback, app) = self.playback();
            playback.play(app, tick)
        });
        let frame = self.app_mut().end_frame();
        played.map(|()| frame)
    }

    /// Plays every tick from the start, and compares each checksum with the recorded one. Fields and
    /// singletons that the recorded build did not have are left out of that.
    ///
    /// # Errors
    /// At the first [tick](ReplayError::tick) that differs, where the app then is. If none does, for a
    /// constant or a prefab that is not the recorded one. Otherwise as for
    /// [`seek`](Self::seek).
    pub fn verify(&mut self) -> Result<(), ReplayError> {
        let (mut playback, app) = self.playback();
        (playback.player.position, playback.allows_divergence) = (None, false);
        let recording = playback.recording;
        recording.run_ticks(0, recording.end()).try_for_each(|tick| playback.play(app, tick))?;
        match Comparison::new(app.world(), recording)?.other_data() {
            changed if changed.is_empty() => Ok(()),
            changed => Err(ReplayError::OtherData(changed)),
        }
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
        let (mut playback, app) = self.playback();
        let mut ticks = playback.seek_before(app, ticks)?;
        let (finder, outcome) = app.observed(WriteFinder::new(place, app.world()), |app| {
            ticks.try_for_each(|tick| playback.play(app, tick))
        });
        outcome.map(|()| finder.found)
    }

    /// What each system changed in these ticks. If they differ from the recorded ones, the trace
    /// [says so](Trace::diverged_at).
    ///
    /// # Errors
    /// If the recording does not hold the ticks, if this build cannot load what it needs of it, or
    /// if more than 2²² fields changed.
    pub fn trace(&mut self, ticks: RangeInclusive<u64>) -> Result<Trace, ReplayError> {
        let (playback, app) = self.playback();
        playback.trace(app, &ticks)
    }

    /// The first change in these ticks that turns a float into a NaN. The app is left at that tick.
    ///
    /// # Errors
    /// As for [`seek`](Self::seek) to the last of the ticks.
    pub fn first_nan(
        &mut self,
        ticks: RangeInclusive<u64>,
    ) -> Result<Option<FieldChange>, ReplayError> {
        let (mut playback, app) = self.playback();
        let ticks = playback.seek_before(app, &ticks)?;
        let mut tracer = Tracer::new(app.world());
        for tick in ticks {
            tracer.tick(app, |app| playback.play(app, tick))?;
            if let Some(change) = tracer.trace.changes_where(|[_, after]| after.is_nan()).next() {
                return Ok(Some(change));
            }
            (tracer.trace.ticks, tracer.fields) = (Vec::new(), 0);
        }
        Ok(None)
    }
}

impl App {
    /// [`Replay::trace`] of this app's own recording. The app runs those ticks again, and then
    /// returns to the present. No frame phase notices.
    ///
    /// # Errors
    /// As for [`recording`](Self::recording), [`snapshot`](Self::snapshot) and `Replay::trace`.
    pub fn trace(&mut self, ticks: RangeInclusive<u64>) -> Result<Trace, ReplayError> {
        self.with_own_recording(|app, recording| {
            let player = &mut Player::default();
            Playback { player, recording, allows_divergence: true }.trace(app, &ticks)
        })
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
