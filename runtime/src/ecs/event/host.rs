//! The inboxes that the game's own loop reads.
//!
//! An app cannot know which of these the loop wants until the loop asks, and a loop naturally asks
//! only after its first frame. So while the app is starting, each type of event is kept in an
//! *unopened* inbox. Those that the loop has not asked for are dropped when the second frame
//! begins, or a tick runs outside a frame.

use super::reader::EventReader;
use crate::ecs::data::Event;
use crate::ecs::entity::Realm;
use crate::ecs::storage::RollbackPolicy;
use crate::ecs::world::{Slot, SlotId, SlotKey, SlotMeta, Subscriber, World};

impl World {
    /// The host's own inbox for one type of event, for a renderer or a mixer outside the systems.
    ///
    /// If the first call comes before an app's second frame and before any [`step`](crate::App::step),
    /// the inbox holds all that has been sent since Startup began. Otherwise it starts empty. On a
    /// bare world it holds every event sent.
    pub fn events<E: Event>(&mut self) -> &mut EventReader<E> {
        // The world itself sends this type, as it does `Removed`, and a restore may owe some.
        if E::DESCRIPTOR.callbacks.on_subscribe.is_some() && !self.time().in_tick() {
            self.announce_undone();
        }
        let slot = self.host_inbox::<E>();
        if let Some(unopened) = &mut self.subscribers.unopened {
            unopened.retain(|&it| it != slot);
        }
        self.subscribe::<E>(Subscriber { slot, side: Realm::Display, period: 1 });
        self.slot_mut(slot)
    }

    fn host_inbox<E: Event>(&mut self) -> SlotId {
        let key = SlotKey::singleton::<EventReader<E>>();
        let meta = SlotMeta { key, owner: None, policy: RollbackPolicy::Transient, is_lazy: false };
        self.slots.find_or_add(meta, || Slot::new(&EventReader::<E>::DESCRIPTOR))
    }

    /// Keeps events for a host that has not asked for their type, while the app is starting.
    #[cold]
    pub(super) fn keep_unopened<E: Event>(&mut self, events: &[E], player: Option<u8>) {
        let slot = self.host_inbox::<E>();
        let is_open =
            self.subscribers.readers(E::DESCRIPTOR.info.id).iter().any(|it| it.slot == slot);
        if let Some(unopened) = self.subscribers.unopened.as_mut().filter(|_| !is_open) {
            unopened.extend(Some(slot).filter(|slot| !unopened.contains(slot)));
            let reader = Subscriber { slot, side: Realm::Display, period: 1 };
            self.put_in_inbox(reader, events.iter().cloned(), player);
        }
    }

    /// Ends the start of an app.
    #[inline]
    pub(crate) fn drop_unopened_inboxes(&mut self) {
        for slot in self.subscribers.unopened.take().into_iter().flatten() {
            self.slots[slot].empty();
        }
    }
}
