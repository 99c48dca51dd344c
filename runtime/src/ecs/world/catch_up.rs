//! What a world needs in order to run a game again from its start, out of sight of the frame phases.

use std::mem;

use super::rollback::frames::display::SpawnedIn;
use super::{Slot, SlotId, World};
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::{RollbackPolicy, Table};

impl World {
    /// Takes out the inboxes of the frame phases and of the host, so that nothing that is sent
    /// reaches them. [`put_slots_back`](Self::put_slots_back) undoes that.
    pub(crate) fn set_frame_inboxes_aside(&mut self) -> Vec<(SlotId, Slot)> {
        let is_of_frames = |&id: &SlotId| {
            self.is_inbox(id) && self.slots.entry(id).meta.policy == RollbackPolicy::Transient
        };
        let inboxes: Vec<_> = self.slots.ids().filter(is_of_frames).collect();
        let set_aside = |id| {
            let stand_in = self.slots[id].new_empty();
            (id, mem::replace(&mut self.slots[id], stand_in))
        };
        inboxes.into_iter().map(set_aside).collect()
    }

    pub(crate) fn display_entities(&self) -> impl Iterator<Item = Entity> {
        self.storage.display_tables().flat_map(Table::entities).copied()
    }

    /// Those that ticks have spawned, even while display entities are hidden.
    pub(crate) fn display_entities_of_ticks(&mut self) -> Vec<Entity> {
        self.with_visible(Realm::Display, |world| {
            let marker = world.storage.id_of::<SpawnedIn>();
            let tables = world.storage.display_tables().filter(|table| table.has(marker));
            tables.flat_map(Table::entities).copied().collect()
        })
    }

    /// Lets Startup set constants again, and takes the values of the given ones away.
    pub(crate) fn unfix_constants(&mut self, reset: &[SlotId]) {
        self.slots.constants_are_fixed = false;
        for &id in reset {
            self.slots[id].empty();
        }
    }
}
