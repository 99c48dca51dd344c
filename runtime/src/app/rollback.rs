//! Snapshots and checksums of an app's simulation.

use super::{App, Lifecycle};
use crate::ecs::{
    Checksums, DataKind, DrawnCopies, RollbackPolicy, SlotId, Snapshot, SnapshotError, World,
};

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

    /// Puts the simulation back as it was when the snapshot was taken.
    ///
    /// It does not replay input: the next ticks read whatever is fed to them, so to repeat a game,
    /// give each its input with [`set_next_tick`](crate::Controls::set_next_tick).
    ///
    /// A tick that runs again before the next frame ends is a [replay](crate::EcsTime::is_replay),
    /// and gives the frame phases only the events that it did not give them before. Later ticks
    /// are new play, as after a checkpoint, unless netcode [runs](Self::set_confirmed_tick) the frames.
    ///
    /// What is outside the simulation is not restored: `transient` singletons, the pause, the time
    /// scale, the accumulator and the frame counters. An entity that stays alive keeps its transient
    /// components and display children, and so does one that a replay spawns alike before the frame
    /// phases next run. One that comes back to life has lost those that frames gave it, so the frame
    /// phases see it as `added` again. The manual's page on determinism has the exceptions.
    ///
    /// Between [`begin_frame`](Self::begin_frame) and [`end_frame`](Self::end_frame), it may leave
    /// `RenderTransform` and `Render<T>` as the last frame drew them, until this frame draws.
    ///
    /// # Errors
    /// If the snapshot is empty, or is of an app with other transient types. Nothing changes then.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let left_tick = self.world.time().tick();
        let will_draw = self.lifecycle == Lifecycle::InFrame && !self.world.is_silent();
        let drawn = if will_draw { DrawnCopies::Keep } else { DrawnCopies::Restore };
        self.guarded(|app| app.world.restore_with(snapshot, drawn))?;
        self.world.adopt_config();
        let ticks_back = left_tick.saturating_sub(self.world.time().tick());
        self.call_tools(|tool, app| tool.after_restore(app, ticks_back));
        Ok(())
    }

    /// Makes the coming ticks new play rather than replays. The end of a frame does that by itself,
    /// so this is for a loop that only calls [`step`](Self::step), and for netcode.
    pub fn forget_future(&mut self) {
        self.world.time_mut().forget_future();
    }

    /// For netcode of your own: says that no rollback will undo the ticks up to this one. The frame
    /// phases get no `#[event(confirmed)]` of a later tick, and a recording leaves those ticks out.
    ///
    /// It holds for one frame. Call it between [`begin_frame`](Self::begin_frame) and the ticks, and
    /// again if those confirm more. In a frame without this call, every tick counts as confirmed,
    /// and the ticks that a restore has undone stop being replays.
    pub fn set_confirmed_tick(&mut self, tick: u64) {
        self.world.history.confirmed = Some(tick);
        self.call_tools(|tool, app| tool.after_confirmation(app, tick));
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

    /// Says whether [`snapshot`](Self::snapshot) will work whatever comes to be spawned or set, so
    /// that a test finds a rare type before a player does.
    ///
    /// It checks each type that is declared within the builder's selection, that a system names,
    /// or that the world has used. It cannot tell that a component is used only on display
    /// entities: exempt such a one in that test with [`transient`](super::AppBuilder::transient).
    ///
    /// # Errors
    /// With the name of each type that is not `transient`, and lacks `Clone` or `Send`.
    pub fn check_snapshot(&self) -> Result<(), SnapshotError> {
        let slots = self.possible_slots().map(|id| self.world.slots().entry(id));
        let components = self.world.possible_types(DataKind::Component);
        World::check_cloneable(components.map(|it| (it, it.mutability().shared_state)), slots)
    }

    /// The simulation's slots that have a value, or are selected `manual` singletons without one.
    pub(crate) fn possible_slots(&self) -> impl Iterator<Item = SlotId> {
        self.world.slots().ids().filter(move |&id| {
            let entry = self.world.slots().entry(id);
            let mut selected = self.world.possible_types(DataKind::Singleton);
            let is_selected = selected.any(|it| it.info.id == entry.slot.data_type().info.id);
            entry.meta.policy != RollbackPolicy::Transient
                && (entry.slot.is_filled() || is_selected)
        })
    }
}
