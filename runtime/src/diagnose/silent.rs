//! Runs past ticks again in the running app, and then returns to the present as if nothing had
//! happened. The sync test, a trace, the inspector and the search for a desync all do that.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::app::{App, Tool};
use crate::ecs::{Snapshot, SnapshotError};
use crate::game::calendar::WorldTime;

impl App {
    /// Between two ticks: lets `work` restore, load and run any ticks, and then brings the present
    /// back, even after a panic. The frame phases, the clock, the timings and `on_error` notice none
    /// of it. The tools hear only that it begins and that it has ended.
    pub(crate) fn silently<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, SnapshotError> {
        let present = self.snapshot()?;
        self.call_tools(Tool::before_silence);
        let (lifecycle, timings) = (self.lifecycle, self.executor.timings.take());
        let links = self.world.set_display_links_aside();
        let outcome = catch_unwind(AssertUnwindSafe(|| self.in_silent_mode(&present, work)));
        self.world.put_slots_back(links);
        (self.lifecycle, self.executor.timings) = (lifecycle, timings);
        self.call_tools(Tool::after_silence);
        Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// [`silently`](Self::silently) restores `from` and calls `work`.
    pub(crate) fn rerun(
        &mut self,
        from: &Snapshot,
        work: impl FnOnce(&mut Self),
    ) -> Result<(), SnapshotError> {
        self.silently(|app| app.restore(from).map(|()| work(app)))?
    }

    /// Calls `work` in silent mode, and then restores `present`, which must just have been taken.
    ///
    /// The sync test needs no more of [`silently`](Self::silently) than this. It stays within the
    /// recent ticks, and to the other tools its replays are a part of the tick that it checks.
    pub(super) fn in_silent_mode<T>(
        &mut self,
        present: &Snapshot,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (clock, skipped) = (self.world.time().clone(), self.world.skipped_commands);
        // A load replaces parts of `WorldTime` that no restore brings back, such as the time played.
        let world_time = self.world.singleton::<WorldTime>().clone();
        let on_error = mem::replace(&mut self.on_error, Box::new(drop));
        let derived = self.world.set_derived_aside();
        self.world.begin_silence();
        let outcome = catch_unwind(AssertUnwindSafe(|| self.guarded(work)));
        let restored = catch_unwind(AssertUnwindSafe(|| self.world.restore(present)));
        self.world.end_silence();
        self.world.put_slots_back(derived);
        self.on_error = on_error;
        self.world.set_singleton(world_time);
        (*self.world.time_mut(), self.world.skipped_commands) = (clock, skipped);
        let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        restored.unwrap_or_else(|panic| resume_unwind(panic)).expect("it was just taken");
        outcome
    }
}
