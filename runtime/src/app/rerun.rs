//! Runs past ticks again for a diagnosis, without the game noticing.

use super::App;
use crate::ecs::world::{Snapshot, SnapshotError};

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
        self.record(|recorder, world, _| recorder.before_rerun(world));
        let outcome = self.unnoticed(&present, |app| {
            app.world.restore(from)?;
            app.world.adopt_config();
            work(app);
            Ok(())
        });
        #[cfg(feature = "replay")]
        self.record(|recorder, world, _| recorder.after_rerun(world));
        outcome
    }

    /// A tick within [`rerun`](Self::rerun).
    pub(crate) fn rerun_tick(&mut self) {
        self.tick_once();
    }
}
