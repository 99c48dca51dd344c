//! What a recording needs of a world: each tick's input, and what has changed between two ticks.

mod borrowed;
mod changes;
mod tick_ends;

use self::borrowed::Borrowed;
use self::changes::Changes;
use self::tick_ends::TickEnds;
use super::World;
use super::error::SnapshotError;
use super::slots::SlotId;
use super::slots::value::Slot;
use crate::base::stamp::Stamp;
use crate::ecs::access::DataKind;
use crate::ecs::entity::Realm;
use crate::ecs::storage::{Checkpoint, RollbackPolicy, Table};

/// Checksums and table versions from the end of a tick. The recorder compares them at the next
/// tick's start to find the host's edits.
#[derive(Default)]
pub(crate) struct Baseline {
    tick: u64,
    pub(crate) checksum: u64,
    pub(crate) taken_at: Checkpoint,
    structure: Structure,
    structure_at: Checkpoint,
    /// By slot id.
    slots: Vec<SlotSum>,
    borrowed: Borrowed,
    /// Whether the structure has changed in a way that `structure` no longer shows.
    has_hidden_changes: bool,
    pub(crate) tick_ends: TickEnds,
}

/// It changes when a row is added, moved or removed.
#[derive(Clone, Copy, Default, PartialEq)]
struct Structure {
    table_changes: u64,
    sparse_values: usize,
    ids: (Stamp, u32),
}

#[derive(Clone, Copy, Default, PartialEq)]
struct SlotSum {
    /// Its share of the simulation's checksum.
    checked: u64,
    /// The checksum of what is no part of that: an inbox of orders, or a tagged system's state.
    unchecked: u64,
}

impl Baseline {
    pub(crate) fn retake(&mut self, world: &World) -> Result<(), SnapshotError> {
        (self.tick, self.checksum) = (world.time().tick(), world.checksum()?);
        self.accept_structure(world);
        self.taken_at = self.structure_at;
        self.slots.clear();
        self.slots.extend((0..world.slots.entries().len()).map(|index| world.slot_sum(index)));
        self.borrowed.retake(world);
        self.has_hidden_changes = false;
        Ok(())
    }

    /// Retakes it after a restore or a load. Returns whether the world follows from a recorded tick.
    pub(crate) fn follow_replacement(&mut self, world: &World) -> Result<bool, SnapshotError> {
        // There may be a snapshot of edits that came after the last tick, and that the restore has
        // just overwritten. They still show only if it has stayed at that tick.
        if self.tick == world.time().tick() {
            // Every restore counts as a change of structure, so only the rows' marks can tell.
            let (storage, since) =
                (&world.storage, world.storage.clock.version_at(self.structure_at));
            let mut tables = storage.simulation_tables().chain(storage.simulation_sets());
            self.has_hidden_changes |= tables.any(|table| table.row_writes.is_written(since));
            self.accept_structure(world);
            self.find_edits(world)?;
        } else {
            self.tick_ends.mark_changed(self.tick);
        }
        self.retake(world)?;
        let end = self.tick_ends.find(world);
        // The snapshot may hold whatever the host did after that tick.
        self.has_hidden_changes = end.is_some_and(|end| end.checksum != Some(self.checksum));
        Ok(end.is_some())
    }

    /// All that the host may have changed, whether or not a checksum shows it.
    pub(crate) fn find_edits(&mut self, world: &World) -> Result<Changes, SnapshotError> {
        let mut changes = self.changes(world)?;
        self.has_hidden_changes |= changes.structure;
        changes.structure = self.has_hidden_changes;
        self.borrowed.add_to(&mut changes, world);
        if changes.has_edits(world) {
            self.tick_ends.mark_changed(self.tick);
        }
        Ok(changes)
    }

    /// For a world whose rows have been moved and written, and then put back, as a restore of the
    /// present does. What [`find_edits`](Self::find_edits) found before that is kept.
    pub(crate) fn ignore_rerun(&mut self, world: &World) {
        self.accept_structure(world);
        self.borrowed.ignore_so_far(world);
    }

    /// The changes of structure, and those that a checksum shows.
    pub(crate) fn changes(&self, world: &World) -> Result<Changes, SnapshotError> {
        let mut unexplained = world.checksum()?.wrapping_sub(self.checksum);
        let mut slots = Vec::new();
        for (index, id) in world.slots.ids().enumerate() {
            let (old, new) =
                (self.slots.get(index).copied().unwrap_or_default(), world.slot_sum(index));
            if old != new {
                unexplained = unexplained.wrapping_add(old.checked).wrapping_sub(new.checked);
                slots.push(id);
            }
        }
        Ok(Changes {
            structure: self.has_other_structure(world),
            components: unexplained != 0,
            slots,
        })
    }

    pub(crate) fn unchecked_sum(&self) -> u64 {
        self.slots.iter().fold(0, |total, sum| total.wrapping_add(sum.unchecked))
    }

    /// Makes each slot that is in no checksum count as changed.
    pub(crate) fn forget_unchecked(&mut self) {
        self.slots.iter_mut().for_each(|sum| sum.unchecked = 0);
    }

    fn has_other_structure(&self, world: &World) -> bool {
        let since = world.storage.clock.version_at(self.structure_at);
        self.structure != world.structure()
            || world.storage.simulation_sets().any(|set| set.row_writes.is_written(since))
    }

    fn accept_structure(&mut self, world: &World) {
        (self.structure_at, self.structure) = (world.storage.clock.checkpoint(), world.structure());
    }
}

impl World {
    /// Adding the previous and the drawn copies does not count, since each tick begins with that.
    fn structure(&self) -> Structure {
        Structure {
            table_changes: self.storage.structure_changes() - self.changes_for_copies,
            sparse_values: self.storage.simulation_sets().map(Table::len).sum(),
            ids: self.ids[Realm::Simulation].version(),
        }
    }

    /// The checksum must have been taken just before.
    fn slot_sum(&self, index: usize) -> SlotSum {
        let entry = &self.slots.entries()[index];
        let is_unchecked = entry.meta.policy == RollbackPolicy::Unchecked
            && entry.slot.data_type().has_checksum
            && entry.slot.is_filled();
        SlotSum {
            checked: self.cached_slot_sum(index),
            unchecked: if is_unchecked { entry.sum().unwrap_or(0) } else { 0 },
        }
    }

    pub(crate) fn is_inbox(&self, slot: SlotId) -> bool {
        self.slots[slot].data_type().info.kind == DataKind::Event
    }

    /// Changes with each link or unlink of a simulation entity.
    pub(crate) fn hierarchy_stamp(&self) -> Stamp {
        self.slots[SlotId::HIERARCHY].borrow_stamp()
    }

    /// Takes out the hierarchy and the indexes of relations, and leaves copies without the links
    /// of display entities.
    ///
    /// An id may have meant another entity before a load. A past tick that despawns it must not
    /// take along the display entities that are linked to the present one.
    pub(crate) fn set_display_links_aside(&mut self) -> Vec<(SlotId, Slot)> {
        let relations = self.storage.types.known().filter_map(|(data, _)| data.callbacks.relation);
        let relations: Vec<_> = relations.collect();
        let indexes = relations.into_iter().map(|relation| (relation.add_slot)(self));
        let mut ids: Vec<_> = indexes.chain([SlotId::HIERARCHY]).collect();
        ids.retain(|&id| self.slots[id].is_filled());
        let set_aside = |id| {
            let mut stand_in = self.slots[id].new_empty();
            stand_in.fill();
            stand_in.copy_from(&self.slots[id], true, false);
            (id, std::mem::replace(&mut self.slots[id], stand_in))
        };
        ids.into_iter().map(set_aside).collect()
    }

    /// Undoes [`set_display_links_aside`](Self::set_display_links_aside), once the present is back.
    pub(crate) fn put_display_links_back(&mut self, taken: Vec<(SlotId, Slot)>) {
        for (id, slot) in taken.into_iter().rev() {
            self.slots[id] = slot;
        }
    }
}
