//! Derived singletons: caches that are left out of the state. They are rebuilt at the start of each
//! tick, and whenever the state is replaced.
//!
//! One's function may read another, and no function declares what it reads. So while a function runs,
//! each singleton that is still waiting for its turn is replaced by an empty slot. Reading an empty
//! slot fills it with the default, which shows that the function needs that singleton first. No
//! function therefore sees another's value from an earlier tick, which a rollback would not repeat.

use std::mem;

use super::{Slot, SlotId, World};
use crate::ecs::entity::Realm;

/// One rebuild of all derived singletons.
struct Rebuild<'a> {
    world: &'a mut World,
    /// The real slots of those that are not rebuilt yet, in the order of their names.
    waiting: Vec<(SlotId, Slot)>,
}

impl Rebuild<'_> {
    /// Rebuilds a singleton that is in its place, and before it each waiting one that it reads.
    fn rebuild(&mut self, id: SlotId) {
        let function = self.world.slots[id].data_type().callbacks.rebuild.expect("it is derived");
        loop {
            self.world.with_visible(Realm::Simulation, function);
            let slots = &mut self.world.slots;
            let waiting = self.waiting.iter().map(|&(id, _)| id);
            let needed: Vec<_> = waiting.filter(|&id| slots[id].is_filled()).collect();
            if needed.is_empty() {
                return;
            }
            for &id in &needed {
                slots[id].empty();
            }
            for id in needed {
                self.rebuild_if_waiting(id);
            }
        }
    }

    fn rebuild_if_waiting(&mut self, id: SlotId) {
        if let Some(at) = self.waiting.iter().position(|waiting| waiting.0 == id) {
            self.world.slots[id] = self.waiting.remove(at).1;
            self.rebuild(id);
        }
    }
}

/// Some slots are still waiting if nothing has ever used them, or if a function has panicked.
impl Drop for Rebuild<'_> {
    fn drop(&mut self) {
        self.world.put_slots_back(mem::take(&mut self.waiting));
    }
}

impl World {
    /// Calls the function of each derived singleton that is in use, in the order of their names,
    /// except that one which another reads comes before that one.
    #[inline]
    pub(crate) fn rebuild_derived(&mut self) {
        if let Some(&first) = self.slots.derived().iter().find(|&&id| self.slots[id].is_filled()) {
            self.rebuild_derived_from(first);
        }
    }

    fn rebuild_derived_from(&mut self, first: SlotId) {
        let mut waiting = Vec::new();
        for at in 0..self.slots.derived().len() {
            let id = self.slots.derived()[at];
            if id != first {
                let stand_in = self.slots[id].new_empty();
                waiting.push((id, mem::replace(&mut self.slots[id], stand_in)));
            }
        }
        let mut all = Rebuild { world: self, waiting };
        all.rebuild(first);
        while let Some(&(next, _)) = all.waiting.iter().find(|(_, slot)| slot.is_filled()) {
            all.rebuild_if_waiting(next);
        }
    }

    /// Takes the present values out, and leaves clones or, failing that, defaults.
    ///
    /// They are put back at the end of silent mode, so that the frame phases do not notice its restores.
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
                taken.push((id, mem::replace(slot, stand_in)));
            }
        }
        taken
    }

    /// Puts back the slots that were taken out, as by [`set_derived_aside`](Self::set_derived_aside).
    pub(crate) fn put_slots_back(&mut self, taken: Vec<(SlotId, Slot)>) {
        // In reverse, in case a slot was taken out twice.
        for (id, slot) in taken.into_iter().rev() {
            self.slots[id] = slot;
        }
    }
}
