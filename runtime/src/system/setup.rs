//! What a system's parameters are made with.

use super::Definition;
use crate::data::About;
use crate::entity::Realm;
use crate::order::NodeRef;
use crate::world::{Owner, Slot, SlotKey, Standing, Subscriber, Tenancy, World};

/// What a parameter needs in order to make its state.
pub struct Setup<'a> {
    pub(super) world: &'a mut World,
    pub(super) system: NodeRef,
    pub(super) standing: Standing,
    pub(super) period: u32,
    pub(super) private_slots: usize,
}

impl Setup<'_> {
    /// The system's next slot of its own. It outlasts the system, so `World::run` finds it again.
    pub(super) fn private_slot<T: 'static>(
        &mut self,
        about: &About<T>,
        checked: bool,
    ) -> Subscriber {
        let position = self.private_slots;
        self.private_slots += 1;
        let address = std::ptr::from_ref(Definition::of(self.system)).addr();
        let standing = match self.standing {
            _ if about.transient => Standing::Transient,
            Standing::Checked if !checked => Standing::Unchecked,
            standing => standing,
        };
        // A system that both frames and ticks run has one state for each.
        let key = SlotKey::private::<T>(
            address,
            2 * position + usize::from(standing == Standing::Transient),
        );
        let owner = Some(Owner {
            system: self.system.name(),
            #[cfg(feature = "serde")]
            module: self.system.module(),
            position,
        });
        let tenancy = Tenancy { key, owner, standing };
        let slot = self.world.slots.find_or_add(tenancy, || Slot::new(about));
        self.world.slots[slot].fill();
        let side =
            if self.standing == Standing::Transient { Realm::Display } else { Realm::Simulation };
        Subscriber { slot, side, period: self.period }
    }
}
