//! What resuming needs of the recorder: a second one that records the ticks as they run again, and
//! then takes the first one's place.

use std::mem;

use super::keyframes::Keyframes;
use super::writer::Recorder;
use crate::app::App;
use crate::replay::recording::{Recording, ReplayError, Store};

impl Recorder {
    /// A recorder with the same settings and no entry. It leaves the file alone until it
    /// [takes over](Self::take_over_from).
    pub(in crate::replay) fn successor(&self) -> Result<Self, ReplayError> {
        let store = self.path.as_deref().map_or_else(|| Ok(Store::in_memory()), Store::in_file)?;
        let mut keyframes = Keyframes::default();
        keyframes.period = self.keyframes.period;
        let (path, unreported) = (self.path.clone(), self.unreported.clone());
        Ok(Self { store, path, keyframes, unreported, is_successor: true, ..Self::default() })
    }

    /// Begins the recording with a save of the present.
    pub(in crate::replay) fn start_here(&mut self, app: &App) {
        self.attempt(|this| this.start(app.world(), app.catalog()));
    }

    /// Begins the recording with the ticks of `old` up to the present one, which the app has loaded.
    pub(in crate::replay) fn continue_from(&mut self, old: &Recording, app: &App) {
        self.attempt(|this| {
            old.entries().try_for_each(|(kind, payload)| this.store.append(kind, payload))?;
            let world = app.world();
            let slots = old.actions().iter().map(|actions| {
                let mut inputs = world
                    .input_actions()
                    .filter(|it| actions.names == it.1 && world.slots()[it.0].is_filled());
                inputs.find(|it| world.slots().entry(it.0).label == actions.input).map(|it| it.0)
            });
            this.inputs = slots.collect();
            this.baseline.retake(world)?;
            this.baseline.tick_ends.push(world, this.baseline.checksum);
            (this.position, this.is_setting_up) = (Some(world.time().tick()), false);
            this.rewind(world.time().tick())
        });
    }

    /// Writes the file, and takes the place of `earlier`.
    pub(in crate::replay) fn take_over_from(mut self, earlier: &mut Self) {
        (self.startup, self.is_successor) = (mem::take(&mut earlier.startup), false);
        *earlier = self;
        earlier.attempt(|_| Ok(()));
    }

    /// Records the host's changes and the input of the coming tick now, as if that had crashed. They
    /// are recorded anew when it runs.
    pub(in crate::replay) fn record_next_tick(&mut self, app: &App) {
        // No tick has run with the assets that have been loaded since the last one.
        let assets = self.assets;
        self.assets = assets.and(Some(app.world().assets.version()));
        self.begin_tick(app.world(), app.catalog());
        (self.position, self.assets) = (Some(app.world().time().tick()), assets);
    }

    /// Adds a save of the last tick, if the app is still as that has left it.
    pub(in crate::replay) fn save_last_tick(&mut self, app: &App) {
        self.attempt(|this| {
            let is_at_end = this.position == Some(this.store.last_tick())
                && !(this.is_setting_up || this.store.is_in_tick() || this.held.is_some());
            if is_at_end && !this.baseline.find_edits(app.world())?.has_edits(app.world()) {
                this.keyframes.add_now(app.world(), app.catalog(), &mut this.store)?;
            }
            Ok(())
        });
    }

    pub(in crate::replay) fn recording(&self) -> Result<Recording, ReplayError> {
        Ok(self.store.recording()?.into_owned())
    }
}
