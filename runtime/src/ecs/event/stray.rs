//! Finds *stray* events: plain ones that a frame phase or the game's loop sends to a reader in a tick.
//!
//! How many of those there are, and which tick gets them, depends on the frame rate. Where a
//! system's signature shows it, the app is not built. Otherwise the world notes the event, and the
//! app reports it before the tick that would read it.

use std::any::TypeId;

use crate::ecs::data::Event;
use crate::ecs::storage::RollbackPolicy;
use crate::ecs::world::{Sender, Subscriber, World};
use crate::order::{NodeRef, Phase};

impl World {
    /// Must be called for each new reader.
    pub(super) fn note_tick_reader<E: Event>(&mut self, reader: Subscriber) {
        let meta = self.slots.entry(reader.slot).meta;
        if let Some(system) = meta.owner.map(|owner| owner.system)
            && system.phase().is_some_and(Phase::is_tick)
            && !(E::DESCRIPTOR.input || meta.policy == RollbackPolicy::Transient)
        {
            self.subscribers.tick_readers.entry(TypeId::of::<E>()).or_insert(system);
        }
    }

    /// Must be called for each event that is sent.
    #[inline]
    pub(super) fn note_if_stray<E: Event>(&mut self) {
        let sender = match self.subscribers.sender {
            // The loop may edit the simulation, and what a hook sends is part of that edit.
            Sender::Loop if self.is_in_hook() => return,
            sender => sender,
        };
        if sender != Sender::InStep && !self.time().in_tick() && self.subscribers.stray.is_none() {
            let name = || E::DESCRIPTOR.info.present_name();
            let message = self.stray_message(sender, TypeId::of::<E>(), name);
            self.subscribers.stray = message.map(|message| (sender, message));
        }
    }

    /// Fails if a system of a frame phase has a writer of an event that a tick reads.
    pub(crate) fn check_writer(
        &self,
        system: NodeRef,
        event: TypeId,
        name: impl FnOnce() -> String,
    ) -> Result<(), String> {
        let phase = system.phase().filter(|phase| {
            !(phase.is_simulation() || matches!(phase, Phase::Startup | Phase::Shutdown))
        });
        let message = phase.and_then(|it| self.stray_message(Sender::Frame(it), event, name));
        message.map_or(Ok(()), |message| Err(format!("`{}`: {message}", system.name())))
    }

    fn stray_message(
        &self,
        sender: Sender,
        event: TypeId,
        name: impl FnOnce() -> String,
    ) -> Option<String> {
        let reader = self.subscribers.tick_readers.get(&event)?.name();
        let sender = match sender {
            Sender::Frame(phase) => format!("the frame phase `{}`", phase.name()),
            Sender::Loop => "the game's loop".to_owned(),
            Sender::InStep => return None,
        };
        let name = name();
        Some(format!(
            "{sender} sends `{name}`, and `{reader}` reads it in a tick, so the game would depend \
             on the frame rate; if it is a player's order, mark `{name}` with `#[event(input)]`, \
             and otherwise send it from a tick"
        ))
    }
}
