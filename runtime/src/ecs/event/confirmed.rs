//! Holds each `#[event(confirmed)]` back from the frame phases until no rollback can undo its tick.

use std::collections::VecDeque;
use std::slice;

use super::Inboxes;
use crate::ecs::data::{AsSingleton, Data, Declaration, Descriptor, Event, StateVTable, label};
use crate::ecs::world::{FrameEvent, SlotId, World};

/// The events of one type that predicted ticks have sent, each with its tick, oldest first.
struct Held<E>(VecDeque<(u64, E)>);

impl<E: Event> Data for Held<E> {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::wrapping("Held", E::DESCRIPTOR.info.key, label::<E>),
        StateVTable::NOTHING,
    )
    .sent()
    .transient(true)
    .default(Some(|| Self(VecDeque::new())))
    .on_frame_event(Self::on_frame_event);
}

impl<E: Event> Held<E> {
    fn on_frame_event(world: &mut World, slot: SlotId, event: FrameEvent) {
        let tick = world.time().tick();
        match (event, world.history.confirmed) {
            _ if world.is_silent() => {}
            (FrameEvent::Replaced, _) => {
                world.slot_mut::<Self>(slot).0.retain(|(sent_in, _)| *sent_in <= tick);
            }
            (FrameEvent::TicksEnded, Some(confirmed)) => Self::release(world, slot, confirmed),
            // The app goes on without its session, so its predictions stand.
            (FrameEvent::TickBegan | FrameEvent::TicksEnded, None) => {
                Self::release(world, slot, tick);
            }
            _ => {}
        }
    }

    fn release(world: &mut World, slot: SlotId, last_tick: u64) {
        while let Some((_, event)) =
            world.slot_mut::<Self>(slot).0.pop_front_if(|(tick, _)| *tick <= last_tick)
        {
            world.put_in_inboxes(slice::from_ref(&event), None, Inboxes::Transient);
        }
    }
}

impl World {
    /// Keeps events of the running tick for the readers that are not rolled back.
    pub(super) fn hold_until_confirmed<E: Event>(&mut self, events: &[E]) {
        let (slot, tick) = (self.singleton_slot::<Held<E>>(), self.time().tick());
        self.slot_mut::<Held<E>>(slot).0.extend(events.iter().map(|event| (tick, event.clone())));
    }
}
