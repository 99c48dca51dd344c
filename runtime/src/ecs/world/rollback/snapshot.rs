//! Snapshots: the simulation's state, copied in memory, and how a restore puts it back.
//!
//! The state is in three places, and a snapshot has a copy of each:
//!
//! 1. the components, in the storage;
//! 2. the unused entity ids, so that a replayed spawn gets the id that it got the first time;
//! 3. the slots that are not transient: singletons, and what the systems of the ticks keep.
//!
//! Taking a snapshot and restoring it both skip whatever is known to be equal already, and the
//! snapshots of one world share their copies of that (`shared.rs`). A slot whose type has a `rewind`
//! function, such as the clock or the input, is restored only in part.
//!
//! A restore overwrites those three. What belongs to the frame phases is not rolled back, so the
//! restore then brings it into line; `frames/mod.rs` says how.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::copy::SimulationCopy;
use super::frames::HistorySnapshot;
use super::frames::display::SpawnedIn;
use crate::ecs::access::{DataKind, without_modules};
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::{DataType, DrawnCopies, Registered, RollbackPolicy, Scope};
use crate::ecs::world::slots::SlotEntry;
use crate::ecs::world::{OwnWork, SnapshotError, World};

/// The whole state of a simulation at one tick, from [`App::snapshot`](crate::App::snapshot).
///
/// Any app of the same program can restore it. The default is empty: a buffer for
/// [`App::snapshot_into`](crate::App::snapshot_into), which reuses its memory.
///
/// The snapshots of one app share whatever has not been written between them. So while any of them
/// is kept, a new one takes time and memory only for what has changed since the latest. A snapshot
/// is `Send`, and does not change when the app or another snapshot does.
///
/// ```standalone_crate
/// # use tickwork::{Snapshot, prelude::*};
/// let (mut app, mut snapshot) = (App::new()?, Snapshot::default());
/// app.step(5);
/// app.snapshot_into(&mut snapshot)?;
/// app.step(3);
///
/// app.restore(&snapshot)?;
/// assert_eq!(app.world().singleton::<EcsTime>().tick(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Snapshot {
    /// `None` until everything has been copied, so a `Clone` that panics leaves the snapshot empty.
    tick: Option<u64>,
    pub(super) simulation: SimulationCopy,
    history: HistorySnapshot,
}

impl Snapshot {
    /// The number of ticks that had run; `None` if the snapshot is empty.
    pub fn tick(&self) -> Option<u64> {
        self.tick
    }

    /// The first of `entities` whose id the simulation had not given out yet, and so may give to
    /// any entity after a restore.
    pub(crate) fn first_unissued(&self, entities: &[Entity]) -> Option<Entity> {
        match self.tick {
            Some(_) => self.simulation.first_unissued(entities),
            None => entities.first().copied(),
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("tick", &self.tick)
            .field("entities", &self.simulation.rows.entity_count())
            .finish_non_exhaustive()
    }
}

impl World {
    fn simulation_slots(&self) -> impl Iterator<Item = &SlotEntry> {
        self.slots.entries().iter().filter(|entry| entry.is_simulated())
    }

    /// Fails with the name of each of the given types that a snapshot cannot hold. Each component
    /// comes with the shared mutable state that it holds, if any.
    pub(crate) fn check_cloneable<'a>(
        mut components: impl Iterator<Item = (&'a DataType, Option<&'static str>)>,
        slots: impl Iterator<Item = &'a SlotEntry>,
    ) -> Result<(), SnapshotError> {
        let (mut not_clone, mut not_send) = (Vec::new(), Vec::new());
        let is_shared =
            |name, part| Err(SnapshotError::SharedState { name, part: without_modules(part) });
        components.try_for_each(|(component, shared_state)| {
            if !component.is_clone {
                not_clone.push(component.info.present_name());
            } else if let Some(part) = shared_state {
                return is_shared(component.info.present_name(), part);
            }
            Ok(())
        })?;
        for entry in slots {
            match entry.slot.data_type() {
                data if !data.is_clone => not_clone.push(entry.present_name()),
                data if !data.send => not_send.push(entry.present_name()),
                _ => {
                    if let Some(part) = entry.slot.mutability.shared_state {
                        return is_shared(entry.present_name(), part);
                    }
                }
            }
        }
        let sorted = |names: Vec<String>| BTreeSet::from_iter(names).into_iter().collect();
        match (not_clone.is_empty(), not_send.is_empty()) {
            (false, _) => Err(SnapshotError::NotClone(sorted(not_clone))),
            (_, false) => Err(SnapshotError::NotSend(sorted(not_send))),
            _ => Ok(()),
        }
    }

    /// The types of one kind that the simulation could come to hold.
    pub(crate) fn possible_types(&self, kind: DataKind) -> impl Iterator<Item = &DataType> {
        let types = &self.storage.types;
        let selected = types.known().filter(|&(_, scope)| scope == Scope::Selected);
        selected.map(|(data, _)| data).filter(move |data| {
            let is_for_display = data.info.id == TypeId::of::<SpawnedIn>();
            data.info.kind == kind && !types.is_transient(data) && !is_for_display
        })
    }

    /// Fails if a snapshot cannot hold the simulation as it is now.
    pub(super) fn check_present_cloneable(&self) -> Result<(), SnapshotError> {
        // Every snapshot asks, and in most games each type that has been used at all can be held.
        let holds_component = |it: &Registered| {
            it.policy == RollbackPolicy::Transient
                || (it.data.is_clone && it.shared_state.is_none())
        };
        let holds_slot = |SlotEntry { meta, slot, .. }: &SlotEntry| {
            let (data, shared_state) = (slot.data_type(), slot.mutability.shared_state);
            meta.policy == RollbackPolicy::Transient
                || (data.is_clone && data.send && shared_state.is_none())
        };
        if self.storage.types.registered().iter().all(holds_component)
            && self.slots.entries().iter().all(holds_slot)
        {
            return Ok(());
        }
        let tables = self.storage.simulation_tables().chain(self.storage.simulation_sets());
        let columns = tables.flat_map(|table| self.storage.columns(table));
        Self::check_cloneable(
            columns.map(|(it, _)| (&it.data, it.shared_state)),
            self.simulation_slots(),
        )
    }

    /// Overwrites `snapshot` with the simulation. It is unchanged if this returns an error.
    pub(crate) fn capture(&self, snapshot: &mut Snapshot) -> Result<(), SnapshotError> {
        let _timing = self.start_timing(OwnWork::Snapshots);
        self.check_present_cloneable()?;
        snapshot.tick = None;
        snapshot.simulation.capture(self);
        self.history.capture(&mut snapshot.history);
        snapshot.tick = Some(self.time().tick());
        Ok(())
    }

    /// Refuses a snapshot that is empty, or that holds a type which is transient in this world.
    fn check_restorable(&self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        snapshot.tick.ok_or(SnapshotError::Empty)?;
        if snapshot.simulation.rows.is_of(&self.storage) {
            return Ok(());
        }
        let slots = snapshot.simulation.slots().map(|(_, copy)| &copy.data);
        let mut types = slots.chain(snapshot.simulation.rows.types());
        let transient = types.find(|data| self.storage.types.is_transient(data));
        transient.map_or(Ok(()), |data| Err(SnapshotError::TransientHere(data.info.present_name())))
    }

    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.restore_with(snapshot, DrawnCopies::Restore)
    }

    pub(crate) fn restore_with(
        &mut self,
        snapshot: &Snapshot,
        drawn: DrawnCopies,
    ) -> Result<(), SnapshotError> {
        let _timing = self.start_timing(OwnWork::Restores);
        self.check_restorable(snapshot)?;
        let jump = self.enter_branch(&snapshot.history);
        let mut displaced = std::mem::take(&mut self.displaced);
        self.storage.list_displaced(&snapshot.simulation.rows, &mut displaced.entities);
        self.record_followed(&mut displaced);
        self.note_followed_values(&mut displaced);

        self.ids[Realm::Simulation].copy_from(snapshot.simulation.ids());
        let restored = self.storage.restore(&snapshot.simulation.rows, drawn);
        // A `Clone` that panics leaves no entity at all, and the frame phases must hear that too.
        if let Err(failure) = &restored {
            self.record_wiped(&mut displaced, &failure.wiped);
        }
        self.doubt_links_of_dead(&displaced.entities);
        // Whatever `Drop` panics here, no sparse set may be left with a dead entity.
        let reported = catch_unwind(AssertUnwindSafe(|| {
            if !self.is_silent() {
                if restored.is_ok() {
                    self.hold_undone(&mut displaced);
                }
                self.report_lost(&mut displaced);
                self.remove_orphans(&displaced.entities);
            }
        }));
        self.drop_dead_transients(&displaced.entities);
        self.displaced = displaced;
        reported.unwrap_or_else(|panic| resume_unwind(panic));
        restored.unwrap_or_else(|failure| resume_unwind(failure.panic));

        self.restore_slots(&snapshot.simulation);
        self.follow_restore(jump);
        self.rebuild_derived();
        Ok(())
    }

    fn restore_slots(&mut self, saved: &SimulationCopy) {
        for (meta, copy) in saved.slots() {
            let id = self.slots.find_or_add(*meta, || copy.new_empty());
            if self.slots.entry(id).meta.policy != RollbackPolicy::Transient {
                copy.restore(&mut self.slots[id], self.storage.clock.skips);
            }
        }
        if self.simulation_slots().count() == saved.slots().len() {
            return;
        }
        // A slot that got its first value after the snapshot goes back to having none.
        for entry in self.slots.entries_mut().iter_mut().filter(|entry| entry.is_simulated()) {
            if saved.slots().all(|(meta, _)| meta.key != entry.meta.key) {
                entry.slot.empty();
            }
        }
    }
}
