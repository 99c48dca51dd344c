//! Runs past ticks again for a diagnosis, without the game noticing.

use super::App;
use crate::world::{Snapshot, SnapshotError};

impl App {
    /// Restores `from`, calls `work`, and comes back to the present. As in the sync test, the frame
    /// phases, the clock, the recording and the error handler notice nothing.
    pub(crate) fn rerun(
        &mut self,
        from: &Snapshot,
        work: impl FnOnce(&mut Self),
    ) -> Result<(), SnapshotError> {
        let present = self.snapshot()?;
        #[cfg(feature = "replay")]
        let has_moved =
            self.recorder.as_ref().is_some_and(|it| it.baseline.has_other_structure(&self.world));
        let outcome = self.unnoticed(&present, |app| {
            app.world.restore(from)?;
            app.world.adopt_config();
            work(app);
            Ok(())
        });
        #[cfg(feature = "replay")]
        if let Some(recorder) = self.recorder.as_mut().filter(|_| !has_moved) {
            recorder.baseline.accept_structure(&self.world);
        }
        outcome
    }

    /// A tick within [`rerun`](Self::rerun).
    pub(crate) fn rerun_tick(&mut self) {
        self.tick_once();
    }
}
