//! Lets netcode find an order (an `#[event(input)]` event) that has bypassed it.

use std::any::TypeId;

use crate::ecs::data::Event;
use crate::ecs::entity::Realm;
use crate::ecs::storage::RollbackPolicy;
use crate::ecs::world::World;

impl World {
    /// For an order that is sent outside a tick: remembers its type, if the simulation reads it.
    pub(super) fn note_local_order<E: Event>(&mut self) {
        let reaches_simulation = self.subscribers.readers(TypeId::of::<E>()).iter().any(|reader| {
            reader.side == Realm::Simulation
                && self.slots.entry(reader.slot).meta.policy != RollbackPolicy::Transient
        });
        if reaches_simulation {
            self.subscribers.local_order = Some(|| E::DESCRIPTOR.info.present_name());
        }
    }

    /// The type of the latest such order since the last call. In a session it is a mistake, since
    /// no other machine gets it.
    pub(crate) fn take_local_order(&mut self) -> Option<String> {
        self.subscribers.local_order.take().map(|label| label())
    }
}
