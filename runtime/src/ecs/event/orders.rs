//! What netcode needs of orders: the events that are marked `#[event(input)]`.

use std::any::TypeId;

use super::reader::EventReader;
use crate::ecs::data::Event;
use crate::ecs::entity::Realm;
use crate::ecs::storage::RollbackPolicy;
use crate::ecs::world::World;

/// Which readers get an order that a session delivers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inboxes {
    /// Those that a restore puts back. They get it before each run of its tick.
    RolledBack,
    /// The others, such as those of the frame phases. They get it when its tick is confirmed.
    Transient,
}

impl World {
    /// Delivers an order that every machine of a session gets, and says which player sent it.
    pub(crate) fn deliver_order<E: Event>(
        &mut self,
        order: &E,
        player: Option<u8>,
        inboxes: Inboxes,
    ) {
        let tick = self.time().tick();
        let Self { subscribers, slots, overflows, .. } = self;
        for reader in subscribers.readers(TypeId::of::<E>()) {
            let is_transient = slots.entry(reader.slot).meta.policy == RollbackPolicy::Transient;
            if is_transient == (inboxes == Inboxes::Transient) && slots[reader.slot].is_filled() {
                let inbox: &mut EventReader<E> =
                    slots[reader.slot].get_mut().expect("it is filled");
                let batch_id =
                    if reader.side == Realm::Simulation { tick } else { subscribers.batch_id() };
                if inbox.receive([order.clone()], player, batch_id, reader.period) {
                    overflows.watch::<E>(reader.slot);
                }
            }
        }
    }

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
