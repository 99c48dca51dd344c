//! What netplay needs of `#[event(input)]` events.

use std::any::TypeId;

use crate::data::Event;
use crate::entity::Realm;
use crate::storage::RollbackPolicy;
use crate::world::World;

impl World {
    /// Remembers the type of an order that reaches the simulation from outside a tick.
    pub(super) fn note_local_order<E: Event>(&mut self) {
        let reaches_simulation = self.subscribers.readers(TypeId::of::<E>()).iter().any(|reader| {
            reader.side == Realm::Simulation
                && self.slots.entry(reader.slot).meta.policy != RollbackPolicy::Transient
        });
        if reaches_simulation && !self.time().in_tick() {
            self.subscribers.local_order = Some(|| E::DESCRIPTOR.info.present_name());
        }
    }

    /// The type of the latest such order since the last call. In a session it is a mistake, since
    /// no other machine gets it.
    pub(crate) fn take_local_order(&mut self) -> Option<String> {
        self.subscribers.local_order.take().map(|label| label())
    }
}
