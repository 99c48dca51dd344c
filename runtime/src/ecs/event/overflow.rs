//! Reports a reader that has lost events to the bound of its inbox.
//!
//! Dropping an event harms nobody who never reads again, or who asks how many were `missed`. So the
//! report comes only when a reader takes events from behind a gap without having asked.

use super::reader::EventReader;
use crate::ecs::data::Event;
use crate::ecs::world::{Overflows, Slot, SlotId, World};

impl Overflows {
    #[cold]
    pub(super) fn watch<E: Event>(&mut self, inbox: SlotId) {
        if self.0.iter().all(|&(watched, _)| watched != inbox) {
            self.0.push((inbox, Some(check::<E>)));
        }
    }
}

fn check<E: Event>(slot: &Slot) -> Option<String> {
    let missed = slot.get::<EventReader<E>>()?.missed_unawares()?;
    Some(format!(
        "{missed} events of `{}` waited so long that they were dropped before this reader took the \
         rest; read them more often, drop them on purpose with `discard_events` or `clear()`, or \
         handle the loss by calling the reader's `missed()`",
        E::DESCRIPTOR.info.present_name()
    ))
}

impl World {
    /// The name of a reader whose loss has not been reported yet, and the message.
    ///
    /// Inboxes come by name, since the order in which they overflowed depends on how rows were split.
    #[inline]
    pub(crate) fn take_lost_events(&mut self) -> Option<(&'static str, String)> {
        let losses = self.overflows.0.iter_mut().filter_map(|(slot, check)| {
            let entry = self.slots.entry(*slot);
            let message = check.filter(|_| entry.slot.is_filled())?(&entry.slot)?;
            Some((entry, check, message))
        });
        let (entry, check, message) = losses.min_by_key(|&(entry, ..)| &entry.label)?;
        *check = None;
        Some((entry.meta.owner.map_or("events", |owner| owner.system.name()), message))
    }
}
