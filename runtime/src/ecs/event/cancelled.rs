//! Tells the frame phases of an event that they were given, and that a rollback has undone.
//!
//! For a type with a reader of [`Cancelled`], the world keeps a copy of each event of the recent
//! ticks. A replayed tick *claims* the copies of the events that it sends again. Those that are left
//! when it ends are cancelled and forgotten, so a later replay that sends one delivers it anew.

use std::any::TypeId;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::ecs::data::{
    AsEvent, AsSingleton, Data, Declaration, Descriptor, Event, StateVTable, label,
};
use crate::ecs::entity::Realm;
use crate::ecs::world::{FrameEvent, SlotId, SlotKey, Subscriber, TICKS_KEPT, World};

/// A rollback has undone an `E` that the frame phases were given. Read it in a frame phase, with
/// `&mut EventReader<Cancelled<E>>`, after the reader of `E`.
///
/// The events that a frame reader has had, less those that were cancelled, are the events of the
/// corrected ticks. A reader in a tick phase never gets one, since its inbox is rolled back too.
///
/// ```
/// use tickwork::Cancelled;
/// use tickwork::prelude::*;
///
/// #[derive(Event, Clone)]
/// struct Siren(u32);
///
/// #[system(group = Update)]
/// fn play(sirens: &mut EventReader<Siren>, undone: &mut EventReader<Cancelled<Siren>>) {
///     sirens.read().for_each(|Siren(id)| println!("start siren {id}"));
///     undone.read().for_each(|siren| println!("stop siren {}", siren.event().0));
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Cancelled<E> {
    event: E,
    tick: u64,
}

impl<E> Cancelled<E> {
    /// The event, as it was delivered.
    pub fn event(&self) -> &E {
        &self.event
    }

    /// The tick that had sent it.
    pub fn tick(&self) -> u64 {
        self.tick
    }
}

impl<E: Event> Event for Cancelled<E> {}

impl<E: Event> Data for Cancelled<E> {
    type DeclaredAs = AsEvent;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::event(
        Declaration::wrapping("Cancelled", E::DESCRIPTOR.info.key, label::<E>),
        StateVTable::NOTHING,
    )
    .transient(true)
    .on_subscribe(Delivered::<E>::open);
}

/// The events of one type that the recent ticks have given to the frame phases.
struct Delivered<E> {
    /// By tick, each with its hash.
    events: BTreeMap<u64, Vec<(u64, E)>>,
    /// The first tick that began after the first reader was opened. Earlier ones are not listed.
    first_tick: u64,
    /// What the running tick's last run sent, and by hash how many of those are not claimed yet.
    earlier: Vec<(u64, E)>,
    unclaimed: FxHashMap<u64, usize>,
}

impl<E: Event> Data for Delivered<E> {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::wrapping("Delivered", E::DESCRIPTOR.info.key, label::<E>),
        StateVTable::NOTHING,
    )
    .sent()
    .transient(true)
    .default(Some(|| Self {
        events: BTreeMap::new(),
        first_tick: u64::MAX,
        earlier: Vec::new(),
        unclaimed: FxHashMap::default(),
    }))
    .on_frame_event(Self::on_frame_event);
}

impl<E: Event> Delivered<E> {
    fn open(world: &mut World, _: Subscriber) {
        // A slot gets its default, and so its callback, when it is first reached.
        let slot = world.singleton_slot::<Self>();
        world.slot_mut::<Self>(slot);
    }

    fn on_frame_event(world: &mut World, slot: SlotId, event: FrameEvent) {
        if world.is_silent() {
            return;
        }
        let (tick, highest) = (world.time().tick(), world.time().highest_tick());
        let (is_replay, is_logged) = (world.time().is_replay(), world.history.log.is_recording());
        let this: &mut Self = world.slot_mut(slot);
        let cancelled = match event {
            FrameEvent::TickBegan if !is_replay => this.begin_new_tick(tick),
            FrameEvent::TickBegan if is_logged => return this.begin_replay(tick),
            FrameEvent::TickEnded => this.take_unclaimed(tick),
            // These ticks have been given up, and will never be replayed.
            FrameEvent::TicksEnded => this.take_from(highest + 1),
            _ => return,
        };
        for index in 0..world.subscribers.readers(TypeId::of::<Cancelled<E>>()).len() {
            let reader = world.subscribers.readers(TypeId::of::<Cancelled<E>>())[index];
            if reader.side == Realm::Display {
                world.put_in_inbox(reader, cancelled.iter().cloned(), None);
            }
        }
    }

    fn begin_new_tick(&mut self, tick: u64) -> Vec<Cancelled<E>> {
        self.first_tick = self.first_tick.min(tick);
        while let Some(oldest) = self.events.first_entry()
            && oldest.key().saturating_add(TICKS_KEPT) <= tick
        {
            oldest.remove();
        }
        self.take_from(tick)
    }

    fn begin_replay(&mut self, tick: u64) {
        self.earlier = self.events.remove(&tick).unwrap_or_default();
        self.unclaimed.clear();
        for (hash, _) in &self.earlier {
            *self.unclaimed.entry(*hash).or_default() += 1;
        }
    }

    /// Claims one of the earlier run's events with this hash. Returns whether there was one.
    fn claim(unclaimed: &mut FxHashMap<u64, usize>, hash: u64) -> bool {
        unclaimed.get_mut(&hash).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    fn take_unclaimed(&mut self, tick: u64) -> Vec<Cancelled<E>> {
        let left = self.earlier.drain(..).filter(|it| Self::claim(&mut self.unclaimed, it.0));
        left.map(|(_, event)| Cancelled { event, tick }).collect()
    }

    fn take_from(&mut self, tick: u64) -> Vec<Cancelled<E>> {
        let of_tick = |(tick, events): (u64, Vec<(u64, E)>)| {
            events.into_iter().map(move |(_, event)| Cancelled { event, tick })
        };
        self.events.extract_if(tick.., |_, _| true).flat_map(of_tick).collect()
    }
}

impl World {
    /// Keeps a copy of an event of the running tick, if its cancellation has a reader. It then returns
    /// whether the event is new: whether the tick's last run did not send it.
    pub(super) fn keep_to_cancel<E: Event>(&mut self, event: &E, hash: u64) -> Option<bool> {
        let slot = self.slots.find(SlotKey::singleton::<Delivered<E>>())?;
        let tick = self.time().tick();
        let delivered: &mut Delivered<E> = self.slot_mut(slot);
        (tick >= delivered.first_tick).then(|| {
            delivered.events.entry(tick).or_default().push((hash, event.clone()));
            !Delivered::<E>::claim(&mut delivered.unclaimed, hash)
        })
    }
}
