//! Tells without a checksum that a simulation is as it was, since nothing has borrowed it mutably.

use super::edits::Structure;
use crate::base::stamp::Stamp;
use crate::ecs::storage::{ChangeCursor, Checkpoint, Table};
use crate::ecs::world::World;
use crate::ecs::world::slots::SlotEntry;

/// Notices each mutable borrow of one simulation after the moment that it was last
/// [reset](Self::reset). Every frame, tick, restore and load counts, since each borrows the clock.
#[derive(Default)]
pub(crate) struct BorrowWatch {
    /// `None` if a change could go unnoticed.
    rows: Option<(Checkpoint, Structure)>,
    /// By slot id; `None` for a slot that is empty or transient.
    slots: Vec<Option<Stamp>>,
}

impl BorrowWatch {
    pub(crate) fn reset(&mut self, world: &World) {
        self.slots.clear();
        self.rows = None;
        for entry in world.slots.entries() {
            let stamp = stamp_of(entry);
            if stamp.is_some() && !changes_only_by_mut(entry) {
                return;
            }
            self.slots.push(stamp);
        }
        self.rows = Some((world.storage.clock.checkpoint(), Structure::of(world)));
    }

    /// Makes the simulation count as borrowed until the next reset.
    pub(crate) fn forget(&mut self) {
        self.rows = None;
    }

    /// Whether the simulation is sure to be unchanged.
    pub(crate) fn is_untouched(&self, world: &World) -> bool {
        let Some((checkpoint, structure)) = self.rows else { return false };
        let (storage, entries) = (&world.storage, world.slots.entries());
        let changed = ChangeCursor::since(storage, checkpoint);
        let is_written = |table: &Table| {
            (0..table.components().len()).any(|index| changed.column(table, index).any())
        };
        entries.len() == self.slots.len()
            && entries.iter().zip(&self.slots).all(|(entry, &stamp)| stamp_of(entry) == stamp)
            && !changed.finds_all()
            && structure == Structure::of(world)
            && !storage.simulation_tables().any(is_written)
            && !storage.simulation_sets().any(is_written)
    }
}

#[inline]
fn stamp_of(entry: &SlotEntry) -> Option<Stamp> {
    entry.is_simulated().then(|| entry.slot.borrow_stamp())
}

#[inline]
fn changes_only_by_mut(entry: &SlotEntry) -> bool {
    entry.slot.mutability.is_frozen || entry.slot.data_type().info.is_built_in
}
