//! What the players at this machine do, from when they do it until its tick is closed.
//!
//! An *act* is an entry of input or an order. The host puts a machine's acts into the log in the order
//! in which they were sent. So the machine knows which have come back, and can send a new host exactly
//! the others. None is lost or doubled.

use std::collections::VecDeque;
use std::sync::Arc;

use super::feed::Feed;
use crate::ecs::{SlotId, World};
use crate::game::input::RawInput;
use crate::netplay::SendError;
use crate::netplay::orders::{MAX_UNCONFIRMED, Order};
use crate::netplay::protocol::{Entry, ToHost};

/// One player's input with one type of action.
struct Device {
    player: u8,
    kind: u8,
    slot: SlotId,
    /// What has been fed since the last tick. It is kept here during a frame's ticks, where a restore
    /// would overwrite it.
    pending: RawInput,
    /// What the ticks get for as long as nothing new is sent.
    implied: RawInput,
}

#[derive(Default)]
pub(crate) struct LocalPlayers {
    pub(crate) players: Vec<u8>,
    /// The only player, whom an `Input` then acts as.
    only: Option<Arc<u8>>,
    devices: Vec<Device>,
    /// The orders that have no tick yet.
    queued: Vec<Entry>,
    /// The acts that are in no closed tick, each with its tick. The first `placed` of them are in the
    /// log, and the first `sent` have been given to the host.
    acts: VecDeque<(u64, Entry)>,
    placed: usize,
    sent: usize,
}

impl LocalPlayers {
    pub(crate) fn new(world: &mut World, feed: &Feed, players: Vec<u8>) -> Self {
        let devices = (0..=u8::MAX).zip(&feed.inputs).flat_map(|(kind, &slot)| {
            players.iter().map(move |&player| {
                let (pending, implied) = Default::default();
                Device { player, kind, slot, pending, implied }
            })
        });
        let only = if let [player] = players[..] { Some(Arc::new(player)) } else { None };
        let mut local = Self { devices: devices.collect(), only, players, ..Self::default() };
        local.take_pending(world);
        local.put_pending_back(world);
        local
    }

    pub(crate) fn take_pending(&mut self, world: &mut World) {
        for Device { player, slot, pending, .. } in &mut self.devices {
            *pending = world.swap_pending_input(*slot, *player, &RawInput::default());
        }
    }

    pub(crate) fn put_pending_back(&self, world: &mut World) {
        for Device { player, slot, pending, .. } in &self.devices {
            world.swap_pending_input(*slot, *player, pending);
            world.set_own_player(*slot, self.only.as_ref());
        }
    }

    /// As in a pause, the first tick gets only what is still held.
    /// A player who joins begins idle, whatever an earlier machine in that seat has left held.
    pub(super) fn drop_presses(&mut self, world: &World, is_founder: bool) {
        for device in &mut self.devices {
            device.pending = device.pending.continued();
            let last = is_founder.then(|| world.input_of_last_tick(device.slot, device.player));
            device.implied = last.unwrap_or_default().continued();
        }
    }

    pub(crate) fn queue(&mut self, player: u8, order: Order) -> Result<(), SendError> {
        let unconfirmed = self.acts.iter().map(|(_, entry)| entry).chain(&self.queued);
        let costs = unconfirmed.map(|entry| match entry {
            Entry::Order { player: sender, order } if *sender == player => order.cost(),
            _ => 0,
        });
        if costs.sum::<usize>() + order.cost() > MAX_UNCONFIRMED {
            return Err(SendError::Flood);
        }
        self.queued.push(Entry::Order { player, order });
        Ok(())
    }

    /// Gives a tick the input that is pending, and the orders that are queued.
    pub(super) fn schedule(&mut self, tick: u64) {
        let tick = self.acts.back().map_or(tick, |(last, _)| tick.max(*last));
        for Device { player, kind, pending, implied, .. } in &mut self.devices {
            let mut input = std::mem::replace(pending, pending.continued());
            input.release_only_what_was_held(implied);
            if input != *implied {
                *implied = input.continued();
                self.acts.push_back((tick, Entry::Input { player: *player, kind: *kind, input }));
            }
        }
        self.acts.extend(self.queued.drain(..).map(|order| (tick, order)));
    }

    pub(super) fn send(&mut self, outbox: &mut Vec<ToHost>) {
        let unsent = self.acts.range(self.sent..).cloned();
        outbox.extend(unsent.map(|(tick, entry)| ToHost::Entry { tick, entry }));
        self.sent = self.acts.len();
    }

    /// The acts that have not come back, and that asked for this tick.
    pub(super) fn predicted(&self, tick: u64) -> impl Iterator<Item = &Entry> + Clone {
        self.acts.range(self.placed..).filter(move |it| it.0 == tick).map(|(_, entry)| entry)
    }

    /// Notes an entry that the host has put into `tick`. If it is one of ours, this returns the tick
    /// that it asked for.
    pub(super) fn place(&mut self, tick: u64, entry: &Entry) -> Option<u64> {
        let is_ours = entry.player().is_some_and(|player| self.players.contains(&player));
        let (asked, _) = self.acts.get_mut(self.placed).filter(|_| is_ours)?;
        self.placed += 1;
        Some(std::mem::replace(asked, tick))
    }

    /// Notes that the ticks after `before` are closed, up to `closed`. Returns the first of them that an
    /// act was predicted in, and has missed. That act is not predicted again, since each new guess at its
    /// tick would play its sounds again.
    pub(super) fn close(&mut self, before: u64, closed: u64) -> Option<u64> {
        while self.placed > 0 && self.acts.pop_front_if(|(tick, _)| *tick <= closed).is_some() {
            (self.placed, self.sent) = (self.placed - 1, self.sent.saturating_sub(1));
        }
        let asked = self.acts.range(self.placed..).map(|(tick, _)| *tick);
        asked.filter(|tick| (before + 1..=closed).contains(tick)).min()
    }

    /// At the end of a session: an `Input` acts as player 0's again.
    pub(crate) fn let_go(&mut self) {
        self.only = None;
    }

    /// The host is lost, and with it all that it had not closed.
    pub(super) fn unsend(&mut self) {
        (self.placed, self.sent) = (0, 0);
    }

    /// The seat is lost, and with it all that the players have done since their last tick.
    pub(super) fn clear(&mut self) {
        self.unsend();
        self.acts.clear();
        self.queued.clear();
    }
}
