//! What the players at this machine have done, from the moment that it is given a tick until that
//! tick is confirmed.
//!
//! Input and orders keep their tick for good. When a view ends, the next one is given the same for
//! the ticks that were not confirmed, so nothing is lost or doubled.

use std::collections::BTreeMap;

use super::message::Message;
use crate::game::input::{Action, PlayerInput};
use crate::netplay::SendError;
use crate::netplay::orders::{MAX_UNCONFIRMED, Order};
use crate::netplay::wire::FrameInput;

pub(super) struct LocalPlayer<A: Action> {
    pub(super) number: u8,
    /// The orders that have no tick yet.
    queued: Vec<Order>,
    /// By tick. The first may be of a confirmed tick, kept for its input.
    scheduled: BTreeMap<u64, (PlayerInput<A>, Vec<Order>)>,
    /// The cost of the orders in both.
    unconfirmed: usize,
}

impl<A: Action> LocalPlayer<A> {
    pub(super) fn new(number: u8) -> Self {
        Self { number, queued: Vec::new(), scheduled: BTreeMap::new(), unconfirmed: 0 }
    }

    pub(super) fn queue(&mut self, order: Order) -> Result<(), SendError> {
        if self.unconfirmed + order.cost() > MAX_UNCONFIRMED {
            return Err(SendError::Flood);
        }
        self.unconfirmed += order.cost();
        self.queued.push(order);
        Ok(())
    }

    pub(super) fn is_scheduled(&self, tick: u64) -> bool {
        self.scheduled.contains_key(&tick)
    }

    /// Gives a tick the player's input, and the orders that were waiting.
    pub(super) fn schedule(&mut self, tick: u64, input: PlayerInput<A>) {
        self.scheduled.insert(tick, (input, std::mem::take(&mut self.queued)));
    }

    /// What follows the input of `tick` if the player does nothing.
    pub(super) fn continued(&self, tick: u64) -> PlayerInput<A> {
        let latest = self.scheduled.range(..=tick).next_back();
        latest.map(|(_, (input, _))| input.continued()).unwrap_or_default()
    }

    /// What GGRS carries for a tick, and the message with its orders if it has any. A tick that has
    /// been given nothing yet carries on from the one before.
    pub(super) fn give(&mut self, tick: u64) -> (FrameInput<A>, Option<Message<A>>) {
        let unchanged = self.continued(tick);
        match self.scheduled.entry(tick).or_insert((unchanged, Vec::new())) {
            (input, orders) if orders.is_empty() => (FrameInput::Input(*input), None),
            (input, orders) => {
                let message = Message::Orders { tick, player: self.number, orders: orders.clone() };
                (FrameInput::WithOrders(*input), Some(message))
            }
        }
    }

    pub(super) fn orders(&self, tick: u64) -> Option<&Vec<Order>> {
        self.scheduled.get(&tick).map(|(_, orders)| orders)
    }

    pub(super) fn confirm(&mut self, tick: u64) {
        for (_, (_, orders)) in self.scheduled.range_mut(..=tick) {
            self.unconfirmed -= orders.drain(..).map(|order| order.cost()).sum::<usize>();
        }
        self.scheduled = self.scheduled.split_off(&tick);
    }
}
