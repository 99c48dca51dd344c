//! What tells whether the simulation has been edited between two ticks.

use crate::base::stamp::Stamp;
use crate::ecs::access::DataKind;
use crate::ecs::storage::{RollbackPolicy, Table};
use crate::ecs::world::{SlotId, World};

/// The checksums of one slot's value.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SlotSum {
    /// Its share of the simulation's checksum.
    pub(crate) checked: u64,
    /// The checksum of what is no part of that: an inbox of orders, or a tagged system's state.
    pub(crate) unchecked: u64,
}

/// It changes when a row is added, moved or removed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Structure {
    table_changes: u64,
    sparse_values: usize,
    ids: (Stamp, u32),
}

impl Structure {
    /// Adding the previous and the drawn copies does not count, since each tick begins with that.
    pub(crate) fn of(world: &World) -> Self {
        Self {
            table_changes: world.storage().structure_changes() - world.changes_for_copies,
            sparse_values: world.storage().simulation_sets().map(Table::len).sum(),
            ids: world.simulation_ids().version(),
        }
    }
}

impl World {
    /// By slot id. The world's checksum must have been taken just before, since this reads its cache,
    /// and cannot be taken again until this is dropped.
    #[inline]
    pub(crate) fn slot_sums(&self) -> impl Iterator<Item = SlotSum> {
        let cache = self.checksum_cache.borrow();
        self.slots.entries().iter().enumerate().map(move |(index, entry)| {
            let is_unchecked = entry.meta.policy == RollbackPolicy::Unchecked
                && entry.slot.data_type().has_checksum
                && entry.slot.is_filled();
            SlotSum {
                checked: cache.slot_sum(index),
                unchecked: if is_unchecked { entry.sum().unwrap_or(0) } else { 0 },
            }
        })
    }

    pub(crate) fn is_inbox(&self, slot: SlotId) -> bool {
        self.slots[slot].data_type().info.kind == DataKind::Event
    }

    /// Changes with each link or unlink of a simulation entity.
    pub(crate) fn hierarchy_stamp(&self) -> Stamp {
        self.slots[SlotId::HIERARCHY].borrow_stamp()
    }

    /// The singletons in which the host can change something that is in no checksum, each with a
    /// stamp that a mutable borrow changes. That leaves out tickwork's own, such as the clock and
    /// the input, which each frame borrows, except for the hierarchy with its order of children.
    pub(crate) fn editable_slots(&self) -> impl Iterator<Item = (SlotId, Stamp)> {
        let is_editable = |&id: &SlotId| {
            let entry = self.slots.entry(id);
            let is_of_game = || {
                let info = &entry.slot.data_type().info;
                entry.meta.owner.is_none()
                    && info.kind == DataKind::Singleton
                    && id != SlotId::FIXED_CONFIG
                    && !entry.slot.rewinds_in_part()
            };
            entry.meta.policy == RollbackPolicy::Checked
                && (id == SlotId::HIERARCHY || is_of_game())
        };
        self.slots.ids().filter(is_editable).map(|id| (id, self.slots[id].borrow_stamp()))
    }
}
