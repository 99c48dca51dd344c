//! An app's side of recording and replay: the builder's settings, and running a tick unrecorded.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::Duration;

use super::recorder::Recorder;
use super::{App, AppBuilder};
use crate::ecs::world::World;
use crate::replay::recording::{Recording, ReplayError};
use crate::save::Catalog;

impl AppBuilder {
    /// Records the game from its start, in memory, for [`App::recording`].
    ///
    /// The simulation must have a [checksum](App::checksum) and a [save](App::save). If it has not
    /// after Startup, `build` fails. If it loses them later, the recording stops, and
    /// [`on_error`](Self::on_error) hears of that.
    pub fn record(mut self) -> Self {
        self.recorder.get_or_insert_default();
        self
    }

    /// [Records](Self::record), and also writes a file from the first tick on. If the game crashes,
    /// the file holds all ticks so far and the input of the last.
    ///
    /// A recording that is at `match.twr` already becomes `match.earlier-1.twr`, the next
    /// `match.earlier-2.twr`, and so on. The newest 20 of those are kept, or as many as fit in 1 GiB,
    /// but at least 3.
    pub fn record_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.recorder.get_or_insert_default().path = Some(path.into());
        self
    }

    /// [Records](Self::record), with a save after each such span of game time in place of 8 s. A
    /// longer span makes the recording smaller, and seeking slower.
    pub fn record_save_period(mut self, period: Duration) -> Self {
        self.recorder.get_or_insert_default().save_period = period;
        self
    }
}

impl App {
    /// A copy of what has been recorded so far. If the recording has
    /// [stopped](Self::recording_error), that is its ticks until then.
    ///
    /// # Errors
    /// If the app was built without [`record`](AppBuilder::record).
    pub fn recording(&self) -> Result<Recording, ReplayError> {
        self.live_recording().cloned()
    }

    pub(crate) fn live_recording(&self) -> Result<&Recording, ReplayError> {
        let recorder = self.recorder.as_ref().ok_or(ReplayError::NotRecording)?;
        match &recorder.failure {
            Some(failure) if recorder.recording.is_empty() => Err(failure.clone()),
            _ => Ok(&recorder.recording),
        }
    }

    /// Why the recording has stopped, or why its file is no longer written.
    pub fn recording_error(&self) -> Option<&ReplayError> {
        let recorder = self.recorder.as_ref()?;
        recorder.failure.as_ref().or(recorder.file_failure.as_ref())
    }

    /// Calls the recorder, if there is one and these are not the sync test's replays.
    #[inline]
    pub(super) fn record(&mut self, call: impl FnOnce(&mut Recorder, &World, &Catalog)) {
        if let Some(recorder) = self.recorder.as_mut().filter(|_| !self.world.history.in_sync_test)
        {
            call(recorder, &self.world, &self.catalog);
            for message in std::mem::take(&mut recorder.due_reports) {
                self.report("Recording", message);
            }
        }
    }

    pub(crate) fn stop_recording(&mut self) {
        self.recorder = None;
    }

    pub(crate) fn world_and_catalog(&mut self) -> (&mut World, &mut Catalog) {
        (&mut self.world, &mut self.catalog)
    }

    /// Runs a tick of a recording, without recording it.
    pub(crate) fn replay_tick(&mut self) {
        self.guarded(|app| {
            app.sweep_if_due();
            app.tick_once();
        });
    }

    /// Lets `work` restore, load and run any ticks, and then brings the present back. The frame
    /// phases, the recorder, the timings and `on_error` notice none of it. `work` is given the recording.
    pub(crate) fn off_the_record<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &Recording) -> Result<T, ReplayError>,
    ) -> Result<T, ReplayError> {
        self.live_recording()?;
        let present = self.snapshot()?;
        let (mut recorder, sync_test) =
            (self.recorder.take().expect("it was just seen"), self.sync_test.take());
        let timings = self.executor.timings.take();
        recorder.before_rerun(&self.world);
        let (lifecycle, ignored) = (self.lifecycle, self.catalog.ignored.clone());
        let links = self.world.set_display_links_aside();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.unnoticed(&present, |app| work(app, &recorder.recording))
        }));
        self.world.put_display_links_back(links);
        recorder.after_rerun(&self.world);
        (self.recorder, self.sync_test, self.executor.timings) =
            (Some(recorder), sync_test, timings);
        (self.lifecycle, self.catalog.ignored) = (lifecycle, ignored);
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}
