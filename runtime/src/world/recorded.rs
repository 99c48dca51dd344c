//! What a recording needs of a world: each tick's input, and what has changed between two ticks.

use super::World;
use super::error::SnapshotError;
use super::hooks::InputHook;
use super::slots::SlotId;
use crate::entity::Realm;
use crate::stamp::Stamp;
use crate::storage::{Checkpoint, RollbackPolicy, Table};

/// The simulation at the end of a tick, as far as it takes to tell what has changed since.
#[derive(Default)]
pub(crate) struct Baseline {
    pub(crate) checksum: u64,
    pub(crate) taken_at: Checkpoint,
    structure: Structure,
    structure_at: Checkpoint,
    /// By slot id.
    slots: Vec<SlotSum>,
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

/// What has changed since a [`Baseline`].
pub(crate) struct Changes {
    /// Entities or components were added or removed.
    pub(crate) structure: bool,
    /// Components have other values.
    pub(crate) components: bool,
    pub(crate) slots: Vec<SlotId>,
}

impl Baseline {
    pub(crate) fn retake(&mut self, world: &World) -> Result<(), SnapshotError> {
        self.checksum = world.checksum()?;
        self.accept_structure(world);
        self.taken_at = self.structure_at;
        self.slots.clear();
        self.slots.extend((0..world.slots.entries().len()).map(|index| world.slot_sum(index)));
        Ok(())
    }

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

    pub(crate) fn has_other_structure(&self, world: &World) -> bool {
        let since = world.storage.clock.version_at(self.structure_at);
        self.structure != world.structure()
            || world.storage.simulation_sets().any(|set| set.row_writes.is_written(since))
    }

    /// For a world whose rows have been moved and then put back, as a restore of the present does.
    pub(crate) fn accept_structure(&mut self, world: &World) {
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

    /// Each `Input` that is not transient.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = (SlotId, &'static InputHook)> {
        self.slots.with_frame_hook().iter().filter_map(|&id| {
            let entry = self.slots.entry(id);
            let hook = entry.slot.data_type().hooks.input?;
            (entry.meta.policy != RollbackPolicy::Transient).then_some((id, hook))
        })
    }
}
