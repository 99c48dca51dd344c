//! Snapshots and checksums of an app's simulation.

use super::App;
use crate::world::{Checksums, Snapshot, SnapshotError};

impl App {
    /// Copies the simulation: its entities and their future ids, components, singletons, the tick,
    /// and the locals, events and input of the tick phases.
    ///
    /// ```standalone_crate
    /// # use tickwork::prelude::*;
    /// # let mut app = App::new()?;
    /// let before = app.snapshot()?;
    /// let first = app.world_mut().spawn(LocalTransform::IDENTITY);
    /// app.step(10);
    ///
    /// app.restore(&before)?;
    /// assert_eq!(app.world().singleton::<EcsTime>().tick(), 0);
    /// assert_eq!(app.world_mut().spawn(LocalTransform::IDENTITY), first);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If some of that state is neither `Clone` nor `transient`.
    pub fn snapshot(&self) -> Result<Snapshot, SnapshotError> {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot)?;
        Ok(snapshot)
    }

    /// Like [`snapshot`](Self::snapshot), into the buffers of an old one.
    ///
    /// # Errors
    /// As for `snapshot`; the old snapshot is then unchanged.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) -> Result<(), SnapshotError> {
        self.world.capture(snapshot)
    }

    /// Puts the simulation back as it was. The ticks that have run before now count as
    /// [replays](crate::EcsTime::is_replay).
    ///
    /// Display entities, `transient` types, the pause, the scale, the accumulator and the
    /// wall-clock counters are left alone.
    ///
    /// # Errors
    /// If the snapshot is empty, or is of an app with other transient types. Nothing changes then.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.guarded(|app| app.world.restore(snapshot))?;
        self.world.adopt_config();
        Ok(())
    }

    /// Makes the coming ticks new ones rather than replays, after a restore to a checkpoint.
    pub fn forget_future(&mut self) {
        self.time().forget_future();
    }

    /// One number for the simulation, the same in every process, profile and platform.
    ///
    /// It leaves out what is only drawn, and the order of rows.
    ///
    /// # Errors
    /// If a field of some state has neither [`Checksum`](crate::Checksum) nor `Hash`.
    pub fn checksum(&self) -> Result<u64, SnapshotError> {
        self.world.checksum()
    }

    /// The checksum of each value by itself, to find out where two simulations differ.
    ///
    /// # Errors
    /// As for [`checksum`](Self::checksum).
    pub fn checksums(&self) -> Result<Checksums, SnapshotError> {
        self.world.checksums()
    }
}
