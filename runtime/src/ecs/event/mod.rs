//! Messages between systems. Each reader has an inbox of its own, so rates need not match.

mod cancelled;
mod confirmed;
mod host;
mod orders;
mod overflow;
mod reader;
mod removed;
mod removed_value;
mod stray;

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::slice;

pub use cancelled::Cancelled;
pub use reader::EventReader;
pub(crate) use reader::ReceiveOrders;
pub use removed::Removed;
pub use removed_value::RemovedValue;

use crate::ecs::data::{Checksummer, Event};
use crate::ecs::entity::Realm;
use crate::ecs::storage::RollbackPolicy;
use crate::ecs::world::{SlotKey, Subscriber, TickMode, World};

/// Sends events from a system. Every [`EventReader`] of their type gets each one, once and in order.
///
/// ```
/// # use tickwork::prelude::*;
/// #[derive(Event, Clone)]
/// struct Scored(u32);
///
/// #[system(group = FixedStep)]
/// fn score(scored: &mut EventWriter<Scored>) {
///     scored.send(Scored(10));
/// }
///
/// #[system(group = Update)]
/// fn cheer(scored: &mut EventReader<Scored>) {
///     for Scored(points) in scored.read() {
///         println!("+{points}");
///     }
/// }
/// ```
#[derive(Debug)]
pub struct EventWriter<E>(Vec<E>);

impl<E> EventWriter<E> {
    /// Sends an event. Readers get it as soon as this system has run.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.0.push(event);
    }

    /// What has been sent in this run; for a test that calls a system directly.
    pub fn sent(&self) -> &[E] {
        &self.0
    }
}

impl<E: Event> EventWriter<E> {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(crate) fn deliver(&mut self, world: &mut World) {
        if !self.0.is_empty() {
            world.deliver(&self.0, None);
            self.0.clear();
        }
    }
}

impl<E> Default for EventWriter<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Which readers get an event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inboxes {
    All,
    /// Those that a restore puts back, which must get the event again in each run of its tick.
    RolledBack,
    /// The others, such as those of the frame phases, which must get it once.
    Transient,
}

impl World {
    /// Sends an event to every reader of its type.
    ///
    /// An event that a tick reads needs `#[event(input)]` if a frame phase sends it, or your loop
    /// between two frames. Otherwise the app reports it to `on_error`.
    pub fn send<E: Event>(&mut self, event: E) {
        self.deliver(&[event], None);
    }

    /// Sends an order in a player's name, as a session does, for a game that is played offline.
    /// [`EventReader::read_with_player`] gives that player.
    ///
    /// It does not compile for a type that lacks `#[event(input)]`.
    pub fn send_as<E: Event>(&mut self, player: u8, order: E) {
        const { assert!(E::DESCRIPTOR.input, "only an order has a player; add `#[event(input)]`") };
        self.deliver(&[order], Some(player));
    }

    pub(crate) fn subscribe<E: Event>(&mut self, subscriber: Subscriber) {
        if !self.subscribers.add_reader(TypeId::of::<E>(), subscriber) {
            return;
        }
        self.note_tick_reader::<E>(subscriber);
        // On a bare world a test sends first and runs the reader afterwards, so a new reader
        // starts with a copy of the host's inbox.
        if let Some(host) = self.slots.find(SlotKey::singleton::<EventReader<E>>())
            && !self.subscribers.in_app
        {
            *self.slot_mut(subscriber.slot) = self.slot_mut::<EventReader<E>>(host).clone();
        }
        if let Some(on_subscribe) = E::DESCRIPTOR.callbacks.on_subscribe {
            on_subscribe(self, subscriber);
        }
    }

    fn deliver<E: Event>(&mut self, events: &[E], player: Option<u8>) {
        if !self.subscribers.in_app {
            self.events::<E>();
        }
        if E::DESCRIPTOR.input && !self.time().in_tick() {
            self.note_local_order::<E>();
        }
        self.note_if_stray::<E>();
        if E::DESCRIPTOR.confirmed && self.history.confirmed.is_some() && self.time().in_tick() {
            if self.put_in_inboxes(events, player, Inboxes::RolledBack) && !self.is_silent() {
                self.hold_until_confirmed(events);
            }
            return;
        }
        let is_live = self.tick_mode() == TickMode::Live;
        if self.subscribers.unopened.is_some() && is_live {
            self.keep_unopened(events, player);
        }
        let inboxes = if is_live { Inboxes::All } else { Inboxes::RolledBack };
        let has_frame_reader = self.put_in_inboxes(events, player, inboxes)
            || !self.subscribers.readers(TypeId::of::<Cancelled<E>>()).is_empty();
        if !(has_frame_reader && self.history.log.is_recording()) {
            return;
        }
        // A frame reader is not rolled back, so a replay gives it only what no earlier run sent.
        for event in events {
            let hash = hash(event);
            let is_new = self.keep_to_cancel(event, hash);
            let is_new = is_new.unwrap_or_else(|| self.history.log.record(hash, None).is_none());
            if is_new && !is_live {
                self.put_in_inboxes(slice::from_ref(event), player, Inboxes::Transient);
            }
        }
    }

    /// Gives events to one reader, in the present batch.
    fn put_in_inbox<E: Event>(
        &mut self,
        reader: Subscriber,
        events: impl IntoIterator<Item = E>,
        player: Option<u8>,
    ) {
        let batch_id = self.subscribers.batch_id();
        let inbox: &mut EventReader<E> = self.slot_mut(reader.slot);
        if inbox.receive(events, player, batch_id, reader.period) {
            self.overflows.watch::<E>(reader.slot);
        }
    }

    /// Gives events to some readers. Returns whether the type has a reader that is not rolled back.
    pub(crate) fn put_in_inboxes<E: Event>(
        &mut self,
        events: &[E],
        player: Option<u8>,
        inboxes: Inboxes,
    ) -> bool {
        // All input events for one tick are one batch, so that no pause or frame rate drops any.
        let tick = E::DESCRIPTOR.input.then(|| self.time().tick());
        let (Self { subscribers, slots, overflows, .. }, mut has_frame_reader) = (self, false);
        for reader in subscribers.readers(TypeId::of::<E>()) {
            let is_transient = slots.entry(reader.slot).meta.policy == RollbackPolicy::Transient;
            let kind = if is_transient { Inboxes::Transient } else { Inboxes::RolledBack };
            has_frame_reader |= is_transient;
            // A slot is empty if its inbox was opened after the snapshot that was then restored.
            if (inboxes == Inboxes::All || inboxes == kind) && slots[reader.slot].is_filled() {
                let inbox: &mut EventReader<E> =
                    slots[reader.slot].get_mut().expect("it has a default");
                let tick = tick.filter(|_| reader.side == Realm::Simulation);
                let batch_id = tick.unwrap_or(subscribers.batch_id());
                if inbox.receive(events.iter().cloned(), player, batch_id, reader.period) {
                    overflows.watch::<E>(reader.slot);
                }
            }
        }
        has_frame_reader
    }
}

/// Covers the type, and each field that can be checksummed.
fn hash<E: Event>(event: &E) -> u64 {
    let mut sum = Checksummer::new(1);
    TypeId::of::<E>().hash(&mut sum);
    sum.field(event, E::DESCRIPTOR.vtable.checksum, E::DESCRIPTOR.info.name);
    sum.finish()
}
