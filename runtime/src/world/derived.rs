//! Derived singletons: caches that are left out of the state, and rebuilt when that is replaced.

use super::{Slot, SlotId, World};
use crate::entity::Realm;

impl World {
    /// Calls the function of each derived singleton that has a value, in the order of their names.
    #[inline]
    pub(crate) fn rebuild_derived(&mut self) {
        // By index, since a function may add a slot.
        let mut next = 0;
        while let Some(&slot) = self.slots.derived().get(next) {
            next += 1;
            if let Some(rebuild) = self.slots[slot].data_type().hooks.rebuild
                && self.slots[slot].is_filled()
            {
                self.with_visible(Realm::Simulation, rebuild);
            }
        }
    }

    /// Takes the present values out, and leaves clones or, failing that, defaults.
    ///
    /// The sync test puts them back after its restores. Otherwise every tick would start from a
    /// rebuilt value, and one that the game lets drift from its function would never be seen.
    pub(crate) fn set_derived_aside(&mut self) -> Vec<(SlotId, Slot)> {
        let mut taken = Vec::new();
        for id in self.slots.derived().to_vec() {
            let slot = &mut self.slots[id];
            if slot.is_filled() {
                let mut stand_in = slot.new_empty();
                if slot.data_type().is_clone {
                    stand_in.copy_from(slot, false, false);
                }
                stand_in.fill();
                taken.push((id, std::mem::replace(slot, stand_in)));
            }
        }
        taken
    }

    /// Undoes [`set_derived_aside`](Self::set_derived_aside).
    pub(crate) fn put_derived_back(&mut self, taken: Vec<(SlotId, Slot)>) {
        for (id, slot) in taken {
            self.slots[id] = slot;
        }
    }
}
