//! Decides which entries a recording gets.
//!
//! Before each tick it compares the simulation with how the last tick left it. Whatever differs was
//! done by the host, a frame phase or an order, and is recorded as a patch of values or, if rows
//! have come or gone, as a whole save. Then come the tick's input and the mark that it begins. All
//! that reaches the file before any system runs, so a crash can be replayed. That is why those
//! saves are encoded on the game's thread, and only the keyframes on another.

use std::mem;
use std::path::PathBuf;

use super::held::Held;
use super::keyframes::Keyframes;
use crate::ecs::{SlotId, World};
use crate::game::input::{PlayerEntry, TickInput};
use crate::replay::baseline::Baseline;
use crate::replay::environment;
use crate::replay::recording::{
    Actions, Kind, PackedSave, PlayerRecord, ReplayError, Store, encode_environment,
};
use crate::replay::resume::Startup;
use crate::save::{self, Catalog, PatchWriter, SaveError};

pub(crate) struct Recorder {
    pub(super) store: Store,
    pub(super) path: Option<PathBuf>,
    pub(super) keyframes: Keyframes,
    /// Why the recording has stopped.
    pub(in crate::replay) failure: Option<ReplayError>,
    /// Why its file is no longer written.
    pub(super) file_failure: Option<ReplayError>,
    /// What `on_error` has yet to hear; `None` if it is to hear nothing.
    pub(super) unreported: Option<Vec<String>>,

    /// The recorded tick that the simulation follows from; `None` if there is none, as after a load.
    pub(super) position: Option<u64>,
    pub(super) baseline: Baseline,
    /// A tick and a sum: every tick since that one has ended with that sum of the state that is in no
    /// checksum, such as waiting orders. A restore to such a tick need not record that state again.
    pub(super) steady: Option<(u64, u64)>,
    /// Until the first tick, the host's changes count as setting the game up.
    pub(super) is_setting_up: bool,
    /// While a session runs: the entries of the ticks that are not confirmed. A save among them is not
    /// packed yet.
    pub(super) held: Option<Held>,
    /// The slot of each of the recording's `Actions`; `None` for one of an earlier build.
    pub(super) inputs: Vec<Option<SlotId>>,
    /// The last tick's input and its encoding, which are kept for their buffers.
    pub(super) input: TickInput,
    pub(super) input_bytes: Vec<u8>,
    pub(super) patches: PatchWriter,
    /// The version of the world's assets when its environment was last recorded.
    pub(super) assets: Option<u64>,
    pub(in crate::replay) startup: Startup,
    /// Whether it has yet to take another recorder's place, and with that its file.
    pub(super) is_successor: bool,
}

impl Default for Recorder {
    fn default() -> Self {
        Self {
            store: Store::in_memory(),
            path: None,
            keyframes: Keyframes::default(),
            failure: None,
            file_failure: None,
            unreported: Some(Vec::new()),
            position: None,
            baseline: Baseline::default(),
            steady: None,
            is_setting_up: true,
            held: None,
            inputs: Vec::new(),
            input: TickInput::default(),
            input_bytes: Vec::new(),
            patches: PatchWriter::default(),
            assets: None,
            startup: Startup::default(),
            is_successor: false,
        }
    }
}

impl Recorder {
    /// Checks that the file can be written, and records the state after Startup.
    pub(super) fn open(&mut self, world: &World, catalog: &Catalog) -> Result<(), ReplayError> {
        if let Some(path) = &self.path {
            self.store = Store::in_file(path)?;
        }
        world.environment()?;
        self.start(world, catalog)
    }

    /// A recorder that the game has not asked for. Its failure must not end the game, so only
    /// `App::recording_error` tells of it.
    pub(super) fn unasked(world: &World, catalog: &Catalog) -> Self {
        let mut recorder = Self { unreported: None, ..Self::default() };
        recorder.attempt(|this| this.start(world, catalog));
        recorder
    }

    /// Does nothing after a failure. Whatever `work` adds to the recording is then put in the file.
    pub(super) fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<(), ReplayError>) {
        if self.failure.is_some() {
            return;
        }
        if let Err(failure) = work(self) {
            self.stop(failure);
        }
        if !(self.is_setting_up || self.is_successor)
            && let Err(failure) = self.store.flush()
        {
            self.leave_file(failure);
        }
    }

    #[cold]
    fn leave_file(&mut self, failure: ReplayError) {
        if self.store.leave_file().is_err() {
            return self.stop(failure);
        }
        let report = || format!("the recording goes on only in memory: {failure}");
        self.unreported.iter_mut().for_each(|reports| reports.push(report()));
        self.file_failure = Some(failure);
    }

    #[cold]
    fn stop(&mut self, failure: ReplayError) {
        let last = self.store.last_tick();
        if self.store.is_in_tick() {
            // The tick that could not be recorded would look like a crash.
            _ = self.store.append(Kind::Rewind, &last.to_le_bytes());
        }
        let report = || format!("the recording has stopped after tick {last}: {failure}");
        self.unreported.iter_mut().for_each(|reports| reports.push(report()));
        self.keyframes.forget_after(0);
        self.failure = Some(failure);
    }

    /// Adds an entry of a tick, or holds it until that tick is confirmed.
    fn add(&mut self, tick: u64, kind: Kind, payload: &[u8]) -> Result<(), ReplayError> {
        let Some(held) = &mut self.held else { return write(&mut self.store, kind, payload) };
        held.push(tick, kind, payload);
        Ok(())
    }

    fn save(&self, world: &World, catalog: &Catalog) -> Result<Vec<u8>, SaveError> {
        save::write_with(world, catalog, &self.store.names())
    }

    /// Goes on from a save of the present, whatever was recorded before.
    pub(super) fn start(&mut self, world: &World, catalog: &Catalog) -> Result<(), ReplayError> {
        let (save, tick) = (self.save(world, catalog)?, world.time().tick());
        self.baseline.retake(world)?;
        world.refuse_hash_tables()?;
        self.held.iter_mut().for_each(|held| held.forget_after(0));
        self.keyframes.forget_after(0);
        self.baseline.tick_ends.forget_from(tick.min(self.store.last_tick() + 1));
        self.baseline.tick_ends.push(world, self.baseline.checksum);
        (self.position, self.steady) = (Some(tick), None);
        let prefix = [tick, self.baseline.checksum].map(u64::to_le_bytes).concat();
        let packed = PackedSave::new(save, self.store.base());
        self.store.append_save(Kind::Start, &prefix, packed)
    }

    /// Must be called after a restore or a load. A restore of a recorded tick costs no save.
    pub(in crate::replay) fn follow_replacement(&mut self, world: &World) {
        self.attempt(|this| {
            let tick = world.time().tick();
            this.position = this.baseline.follow_replacement(world)?.then_some(tick);
            // No checksum covers the orders that were waiting when a snapshot was taken.
            let unchecked = this.baseline.unchecked_sum();
            if this.steady.is_none_or(|(since, sum)| tick < since || sum != unchecked) {
                this.baseline.forget_unchecked();
                this.steady = None;
            }
            Ok(())
        });
    }

    /// Records the host's changes since the last tick, and the input of the tick that is about to run.
    pub(in crate::replay) fn begin_tick(&mut self, world: &World, catalog: &Catalog) {
        self.attempt(|this| {
            let now = world.time().tick();
            if world.history.confirmed.is_none() {
                this.stop_holding(now)?;
            }
            if this.position == Some(now) {
                this.rewind(now)?;
                this.record_changes(world, catalog)?;
            } else {
                this.start(world, catalog)?;
            }
            if this.assets.replace(world.assets.version()) != this.assets {
                let environment = encode_environment(&environment::recorded(world, catalog)?);
                this.store.append(Kind::Environment, &environment)?;
            }
            this.record_input(world)?;
            // If the tick panics, the next one follows from no recorded state.
            (this.position, this.is_setting_up) = (None, false);
            this.add(now + 1, Kind::Begin, &[])
        });
    }

    /// Records the tick's checksum, and sees to the keyframes.
    pub(in crate::replay) fn end_tick(&mut self, world: &World, catalog: &Catalog) {
        self.attempt(|this| {
            this.baseline.retake(world)?;
            world.refuse_hash_tables()?;
            this.baseline.tick_ends.push(world, this.baseline.checksum);
            let tick = world.time().tick();
            this.position = Some(tick);
            let unchecked = this.baseline.unchecked_sum();
            this.steady = this.steady.filter(|it| it.1 == unchecked).or(Some((tick, unchecked)));
            this.add(tick, Kind::End, &this.baseline.checksum.to_le_bytes())?;
            this.keyframes.capture(world, catalog, &this.store)?;
            this.keyframes.advance(&mut this.store)
        });
    }

    /// Forgets the ticks after `tick`, if a restore has gone back to it.
    pub(super) fn rewind(&mut self, tick: u64) -> Result<(), ReplayError> {
        self.baseline.tick_ends.forget_from(tick + 1);
        self.keyframes.forget_after(tick);
        if let Some(held) = &mut self.held {
            held.forget_after(tick);
        }
        if tick < self.store.last_tick() + u64::from(self.store.is_in_tick()) {
            self.store.append(Kind::Rewind, &tick.to_le_bytes())?;
        }
        Ok(())
    }

    fn record_changes(&mut self, world: &World, catalog: &Catalog) -> Result<(), ReplayError> {
        let changes = self.baseline.find_edits(world)?;
        if self.is_setting_up
            && (changes.has_edits(world) || world.checksum()? != self.baseline.checksum)
        {
            return self.start(world, catalog);
        }
        let (tick, rows) =
            (world.time().tick() + 1, changes.components.then_some(self.baseline.taken_at));
        let patch = match (changes.structure, rows, &changes.slots[..]) {
            (false, None, []) => return Ok(()),
            (false, rows, slots) => self.patches.write(world, catalog, slots, rows)?,
            (true, ..) => None,
        };
        match patch {
            Some(patch) => self.add(tick, Kind::Patch, &save::deflate(&patch)),
            None => self.add(tick, Kind::Replace, &self.save(world, catalog)?),
        }
    }

    fn record_input(&mut self, world: &World) -> Result<(), ReplayError> {
        for (slot, names) in world.input_actions() {
            if world.slots()[slot].is_filled() && !self.inputs.contains(&Some(slot)) {
                let names = names.iter().map(|&name| name.to_owned()).collect();
                let actions = Actions { input: world.slots().entry(slot).label.clone(), names };
                self.store.append(Kind::Actions, &actions.encode())?;
                self.inputs.push(Some(slot));
            }
        }
        let mut bytes = mem::take(&mut self.input_bytes);
        bytes.clear();
        self.input.read_next_tick(world);
        for PlayerEntry { slot, player, input } in self.input.players.drain(..) {
            let actions =
                self.inputs.iter().position(|&it| it == Some(slot)).expect("it was added");
            PlayerRecord { actions, player, input }.encode(&mut bytes);
        }
        if !bytes.is_empty() {
            self.add(world.time().tick() + 1, Kind::Input, &bytes)?;
        }
        self.input_bytes = bytes;
        Ok(())
    }

    /// Adds the held ticks up to this one to the recording, as they ran last. Later ones are held.
    pub(super) fn confirm(&mut self, tick: u64) {
        self.held.get_or_insert_default();
        self.attempt(|this| this.release(tick));
    }

    /// The app goes on without its session. If it does so from a predicted tick, the predictions
    /// up to that one have become its past.
    fn stop_holding(&mut self, now: u64) -> Result<(), ReplayError> {
        if self.position == Some(now) {
            self.release(now)?;
        }
        self.held = None;
        Ok(())
    }

    fn release(&mut self, tick: u64) -> Result<(), ReplayError> {
        let Some(held) = &mut self.held else { return Ok(()) };
        held.release(tick, |kind, payload| write(&mut self.store, kind, payload))
    }
}

fn write(store: &mut Store, kind: Kind, payload: &[u8]) -> Result<(), ReplayError> {
    if kind != Kind::Replace {
        return store.append(kind, payload);
    }
    let packed = PackedSave::new(payload.to_vec(), store.base());
    store.append_save(kind, &[], packed)
}
