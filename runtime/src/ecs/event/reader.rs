//! One reader's inbox, and the rule that bounds it.

use std::collections::VecDeque;
use std::hash::Hasher;
use std::iter;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::ecs::access::DataKind;
use crate::ecs::data::{
    Checksummer, CloneFns, Declaration, Descriptor, Event, Saved, StateVTable, Value,
    describe_impls, label,
};
use crate::ecs::world::Slot;

/// How many batches an inbox holds, for each tick between two runs of its system.
const MAX_BATCHES: usize = 1024;

/// Reads events in a system; see [`EventWriter`](crate::EventWriter).
///
/// Unread events wait, whatever the two systems' rates. To keep memory bounded, an inbox holds
/// the last 1,024 batches, times the system's `every`. A batch is all that is sent
/// within one tick, or within one stretch of a frame outside its ticks, so no burst is ever cut.
/// To a reader in the ticks, all the [`input`](Event) events from one tick to the next are one
/// batch, however long the pause.
///
/// Older events are dropped, and counted in [`missed`](Self::missed). If a reader then reads on
/// and has never asked for that count, the app reports the loss to `on_error`, once.
///
/// ```
/// # use tickwork::prelude::*;
/// #[derive(Event, Clone)]
/// struct Scored(u32);
///
/// let mut inbox: EventReader<Scored> = [Scored(10), Scored(5)].into_iter().collect();
/// assert_eq!(inbox.read().map(|Scored(points)| points).sum::<u32>(), 15);
/// assert!(inbox.is_empty());
/// ```
#[derive(Debug)]
pub struct EventReader<E> {
    events: VecDeque<E>,
    /// The number of waiting events in each batch, oldest first.
    batches: VecDeque<usize>,
    /// For input events, the player who sent each of the latest. It is aligned with the end of
    /// `events`, so reading need not touch it.
    players: VecDeque<Option<u8>>,
    missed: u64,
    gap: Gap,
    /// Whether the game has called `missed`, and so handles a loss itself.
    is_loss_handled: AtomicBool,
    /// Identifies the newest batch, which further events with the same id join.
    batch_id: Option<u64>,
}

/// Whether events have been dropped from before the waiting ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Gap {
    None,
    Unread,
    /// The reader has taken what followed them.
    ReadPast,
}

impl<E: Event> EventReader<E> {
    pub(crate) const DESCRIPTOR: Descriptor<Self> = {
        let declaration = Declaration::wrapping("EventReader", E::DESCRIPTOR.info.key, label::<E>);
        let feed =
            if E::DESCRIPTOR.vtable.checksum.is_some() { Some(Self::feed as _) } else { None };
        Descriptor::new(
            DataKind::Event,
            declaration,
            StateVTable::new(CloneFns::NEW, feed).saved(Self::CODEC).described(),
        )
        .sent()
        .default(Some(Self::default))
        .clear_inbox(|world, slot| world.slot_mut::<Self>(slot).clear())
        .extended(if E::DESCRIPTOR.input { Some(&Self::RECEIVE_ORDERS) } else { None })
    };

    const RECEIVE_ORDERS: ReceiveOrders = ReceiveOrders(|inbox, recorded, tick, period| {
        let [inbox, recorded] = [inbox, recorded].map(|it| it.get::<Self>().expect("it is filled"));
        let mut slot = Slot::new(&Self::DESCRIPTOR);
        slot.set(inbox.with_latest_of(recorded, tick, period));
        slot
    });

    /// The recorded batch also holds what the tick itself has sent, so it replaces that tick's batch.
    /// An inbox that was recorded as empty had been cleared.
    fn with_latest_of(&self, recorded: &Self, tick: u64, period: u32) -> Self {
        let mut inbox = self.clone();
        let Some(&count) = recorded.batches.back() else {
            inbox.clear();
            return inbox;
        };
        let own = inbox.batches.pop_back_if(|_| self.batch_id == Some(tick)).unwrap_or(0);
        inbox.events.truncate(inbox.events.len() - own);
        inbox.players.truncate(inbox.players.len().saturating_sub(own));
        inbox.batch_id = None;
        for at in recorded.len() - count..recorded.len() {
            inbox.receive([recorded.events[at].clone()], recorded.player_of(at), tick, period);
        }
        inbox
    }
}

/// The extension of an inbox of orders. Given an inbox and a recorded one, the present tick and the
/// reader's period, it returns a copy of the first that has received the second's latest batch.
pub(crate) struct ReceiveOrders(pub(crate) fn(&Slot, &Slot, u64, u32) -> Slot);

impl<E> EventReader<E> {
    /// Takes the waiting events, oldest first. Any that the loop does not reach stay for next time.
    pub fn read(&mut self) -> impl Iterator<Item = E> {
        if self.gap == Gap::Unread {
            self.gap = Gap::ReadPast;
        }
        iter::from_fn(|| {
            let oldest = self.batches.front_mut()?;
            *oldest -= 1;
            if *oldest == 0 {
                self.batches.pop_front();
            }
            self.events.pop_front()
        })
    }

    /// Takes all waiting events, and says whether there were any.
    ///
    /// It suits a system that only asks whether something has happened. [`is_empty`](Self::is_empty)
    /// leaves the events waiting, so such a system would react to them again on every run.
    pub fn take_any(&mut self) -> bool {
        let any = !self.is_empty();
        self.clear();
        any
    }

    /// Like [`read`](Self::read), with the player who sent each event through a netplay session
    /// or with [`World::send_as`](crate::World::send_as). That is `None` for an event that was sent in any other way.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// #[derive(Event, Clone)]
    /// #[event(input)]
    /// struct Surrender;
    ///
    /// #[system(group = FixedStep)]
    /// fn give_up(orders: &mut EventReader<Surrender>) {
    ///     for (player, Surrender) in orders.read_with_player() {
    ///         println!("player {} surrenders", player.unwrap_or(0));
    ///     }
    /// }
    /// ```
    pub fn read_with_player(&mut self) -> impl Iterator<Item = (Option<u8>, E)> {
        iter::from_fn(|| Some((self.player_of(0), self.read().next()?)))
    }

    fn player_of(&self, index: usize) -> Option<u8> {
        *self.players.get((self.players.len() + index).checked_sub(self.events.len())?)?
    }

    /// Drops the waiting events.
    pub fn clear(&mut self) {
        self.events.clear();
        self.batches.clear();
        if self.gap == Gap::Unread {
            self.gap = Gap::None;
        }
    }

    /// The number of waiting events.
    pub fn len(&self) -> usize {
        self.events.len()
    }

    /// Whether no event is waiting. It takes none; see [`take_any`](Self::take_any).
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// How many events have been dropped unread, in all. A reader that calls this handles such a
    /// loss itself, so the app reports none.
    pub fn missed(&self) -> u64 {
        self.is_loss_handled.store(true, Ordering::Relaxed);
        self.missed
    }

    /// How many events have been dropped, if the reader has gone on without knowing.
    pub(super) fn missed_unawares(&self) -> Option<u64> {
        let is_handled = self.is_loss_handled.load(Ordering::Relaxed);
        (self.gap == Gap::ReadPast && !is_handled).then_some(self.missed)
    }
}

impl<E: Event> EventReader<E> {
    /// Returns whether older events had to be dropped.
    pub(super) fn receive(
        &mut self,
        events: impl IntoIterator<Item = E>,
        player: Option<u8>,
        batch_id: u64,
        period: u32,
    ) -> bool {
        for event in events {
            self.events.push_back(event);
            if E::DESCRIPTOR.input {
                self.players.push_back(player);
                self.players.drain(..self.players.len().saturating_sub(self.events.len()));
            }
            match self.batches.back_mut() {
                Some(latest) if self.batch_id == Some(batch_id) => *latest += 1,
                _ => self.batches.push_back(1),
            }
            self.batch_id = Some(batch_id);
        }
        let limit = MAX_BATCHES.saturating_mul(period as usize);
        let overflows = self.batches.len() > limit;
        if overflows && self.gap == Gap::None {
            self.gap = Gap::Unread;
        }
        while self.batches.len() > limit {
            let dropped = self.batches.pop_front().unwrap_or(0);
            self.missed = self.missed.saturating_add(dropped as u64);
            self.events.drain(..dropped);
        }
        overflows
    }

    fn feed(&self, sum: &mut Checksummer) {
        sum.write_u64(self.missed);
        sum.write_usize(self.events.len());
        for event in &self.events {
            sum.field(event, E::DESCRIPTOR.vtable.checksum, E::DESCRIPTOR.info.name);
        }
    }
}

describe_impls! {
    [E: Event] EventReader<E>: |inbox| {
        Value::List(inbox.events.iter().map(|event| E::DESCRIPTOR.vtable.describe(event)).collect())
    };
}

impl<E> Default for EventReader<E> {
    fn default() -> Self {
        let (events, batches, players, is_loss_handled) = Default::default();
        Self {
            events,
            batches,
            players,
            missed: 0,
            gap: Gap::None,
            is_loss_handled,
            batch_id: None,
        }
    }
}

/// A copy forgets its batch id, since it may be restored into a world that counts batches
/// differently. The batch id of an input event is its tick, which is valid in any world.
impl<E: Event> Clone for EventReader<E> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.events.clone_from(&source.events);
        self.batches.clone_from(&source.batches);
        self.players.clone_from(&source.players);
        (self.missed, self.gap) = (source.missed, source.gap);
        *self.is_loss_handled.get_mut() |= source.is_loss_handled.load(Ordering::Relaxed);
        self.batch_id = source.batch_id.filter(|_| E::DESCRIPTOR.input);
    }
}

/// An inbox that holds the given events; for a test that calls a system directly.
impl<E: Event> FromIterator<E> for EventReader<E> {
    fn from_iter<I: IntoIterator<Item = E>>(events: I) -> Self {
        let mut reader = Self::default();
        reader.receive(events, None, 0, 1);
        reader
    }
}

#[cfg(feature = "serde")]
mod saved {
    use super::{Event, EventReader, Saved};
    use crate::ecs::codec::{Decoder, Encoder, Fault};
    use crate::ecs::data::Codec;

    /// The count of missed events, and then a list for each batch. If a player sent any of the
    /// events, an empty list and the senders follow.
    impl<E: Event> Saved for EventReader<E> {
        const CODEC: Option<Codec<Self>> = Codec::around(
            E::DESCRIPTOR.vtable.codec,
            |inbox, encoder| encoder.list(|encoder| write(inbox, encoder)),
            |decoder| decoder.list(read),
        );
    }

    fn write<E: Event>(inbox: &EventReader<E>, encoder: &mut Encoder) -> Result<(), Fault> {
        encoder.write(&inbox.missed)?;
        let mut events = inbox.events.iter();
        inbox.batches.iter().try_for_each(|&count| {
            let mut batch = events.by_ref().take(count);
            encoder.list(|list| batch.try_for_each(|e| list.put(E::DESCRIPTOR.vtable.codec, e)))
        })?;
        let players: Vec<_> = (0..inbox.events.len()).map(|index| inbox.player_of(index)).collect();
        if players.iter().any(Option::is_some) {
            encoder.list(|_| Ok(()))?;
            encoder.write(&players)?;
        }
        Ok(())
    }

    fn read<E: Event>(decoder: &mut Decoder<'_>) -> Result<EventReader<E>, Fault> {
        let mut inbox = EventReader { missed: decoder.read()?, ..EventReader::default() };
        while decoder.has_more() {
            let before = inbox.events.len();
            decoder.spend::<usize>(1)?;
            decoder.list(|batch| {
                while batch.has_more() {
                    batch.spend::<E>(1)?;
                    inbox.events.push_back(batch.take(E::DESCRIPTOR.vtable.codec)?);
                }
                Ok(())
            })?;
            match inbox.events.len() - before {
                0 if before > 0 && decoder.has_more() => {
                    inbox.players = decoder.read()?;
                    break;
                }
                0 => return Err(Fault::corrupt("a batch has no events")),
                count => inbox.batches.push_back(count),
            }
        }
        Ok(inbox)
    }
}
