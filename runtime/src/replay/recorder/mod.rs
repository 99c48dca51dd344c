//! The recorder: the tool that writes an app's recording as its ticks run.

mod handover;
mod held;
mod keyframes;
mod writer;

use std::borrow::Cow;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::Duration;

pub(super) use self::writer::Recorder;
use super::recording::{Recording, ReplayError, Store};
use super::resume::Startup;
use crate::app::{App, AppBuilder, Tool};

impl Tool for Recorder {
    fn before_startup(&mut self, app: &mut App) {
        self.startup = Startup::begin(app);
    }

    fn after_startup(&mut self, app: &mut App) -> Result<(), String> {
        self.startup.end(app.world());
        self.open(app.world(), app.catalog()).map_err(|error| error.to_string())
    }

    fn before_tick(&mut self, app: &mut App) {
        self.begin_tick(app.world(), app.catalog());
    }

    /// Failures are reported only here, so that a panic of `on_error` leaves no tick half run.
    fn after_tick(&mut self, app: &mut App) {
        self.end_tick(app.world(), app.catalog());
        if let Some(messages) = self.unreported.as_mut().filter(|it| !it.is_empty()) {
            for message in mem::take(messages) {
                app.report("Recording", message);
            }
        }
    }

    fn after_restore(&mut self, app: &mut App, _: u64) {
        self.follow_replacement(app.world());
    }

    fn after_load(&mut self, app: &mut App) {
        self.follow_replacement(app.world());
    }

    fn after_confirmation(&mut self, _: &mut App, tick: u64) {
        self.confirm(tick);
    }

    /// A predicted tick that has panicked can be replayed only with its predicted input, so the
    /// predictions are recorded as if they were confirmed.
    fn after_panic(&mut self, _: &mut App) {
        self.confirm(u64::MAX);
    }

    fn before_silence(&mut self, app: &mut App) {
        self.attempt(|this| Ok(this.baseline.find_edits(app.world()).map(drop)?));
    }

    fn after_silence(&mut self, app: &mut App) {
        self.baseline.ignore_silent_ticks(app.world());
    }
}

impl AppBuilder {
    /// Records the game from its start, in memory, for [`App::recording`].
    ///
    /// The simulation must have a [checksum](App::checksum) and a [save](App::save). If it has not
    /// after Startup, `build` fails. If it loses them later, the recording stops, and
    /// [`on_error`](Self::on_error) hears of that.
    pub fn record(mut self) -> Self {
        self.tools.get_or_default::<Recorder>();
        self
    }

    /// [Records](Self::record) to a file, from the first tick on, and not in memory. If the game
    /// crashes, the file holds all ticks so far and the input of the last.
    ///
    /// A recording that is at `match.twr` already becomes `match.earlier-1.twr`, the next
    /// `match.earlier-2.twr`, and so on. The newest 20 of those are kept, or as many as fit in 1 GiB,
    /// but at least 3.
    pub fn record_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.tools.get_or_default::<Recorder>().path = Some(path.into());
        self
    }

    /// [Records](Self::record), with a save after each such span of game time in place of 8 s. A
    /// longer span makes the recording smaller, and seeking slower.
    pub fn record_save_period(mut self, period: Duration) -> Self {
        self.tools.get_or_default::<Recorder>().keyframes.period = period;
        self
    }
}

impl App {
    /// A copy of what has been recorded so far. If the recording has
    /// [stopped](Self::recording_error), that is its ticks until then.
    ///
    /// # Errors
    /// If the app was built without [`record`](AppBuilder::record), or if the file of
    /// [`record_to`](AppBuilder::record_to) cannot be read back.
    pub fn recording(&self) -> Result<Recording, ReplayError> {
        self.recording_store()?.recording().map(Cow::into_owned)
    }

    /// For a tool that keeps looking at the recording, which stays in memory from now on.
    pub(crate) fn live_recording(&self) -> Result<&Recording, ReplayError> {
        self.recording_store()?.keep_in_memory()
    }

    fn recording_store(&self) -> Result<&Store, ReplayError> {
        let recorder = self.tools.get::<Recorder>().ok_or(ReplayError::NotRecording)?;
        match &recorder.failure {
            Some(failure) if recorder.store.is_empty() => Err(failure.clone()),
            _ => Ok(&recorder.store),
        }
    }

    /// Why the recording has stopped, or why its file is no longer written.
    pub fn recording_error(&self) -> Option<&ReplayError> {
        let recorder = self.tools.get::<Recorder>()?;
        recorder.failure.as_ref().or(recorder.file_failure.as_ref())
    }

    /// Starts to record, for another tool, unless the app records already.
    pub(crate) fn record_unasked(&mut self) {
        if self.tools.get::<Recorder>().is_none() {
            self.tools.add(Recorder::unasked(self.world(), self.catalog()));
        }
    }

    /// [`silently`](Self::silently) for `work` that plays the app's own recording, which it is given.
    pub(crate) fn with_own_recording<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &Recording) -> Result<T, ReplayError>,
    ) -> Result<T, ReplayError> {
        self.recording_store()?;
        // A load from a recording may add to these names, which the game's own loads must not ignore.
        let ignored = self.catalog().ignored.clone();
        let play =
            |recorder: &mut Recorder, app: &mut Self| work(app, &*recorder.store.recording()?);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.silently(|app| app.with_tool(play))));
        self.world_and_catalog().1.ignored = ignored;
        outcome.unwrap_or_else(|panic| resume_unwind(panic))?.expect("the app records")
    }
}
