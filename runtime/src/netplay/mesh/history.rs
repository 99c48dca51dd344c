//! What each tick was given, kept so that other machines can run it too.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::roster::Seats;
use crate::game::input::{Action, PlayerInput};
use crate::netplay::PlayerEvent;
use crate::netplay::orders::Order;

/// How many records are kept after the app has run them. A member is behind another by at most its
/// input delay and its prediction, which is well within this.
const KEPT: u64 = 128;

/// All that a tick gets from outside the simulation.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct TickRecord<A: Action> {
    /// On the first tick of a view: who is present from now on, and how that differs from before.
    pub(super) seats: Option<Seats>,
    pub(super) changes: Vec<PlayerEvent>,
    /// The input of each player who did anything but carry on as before.
    pub(super) inputs: Vec<(u8, PlayerInput<A>)>,
    pub(super) orders: Vec<(u8, Order)>,
    /// The checksum after the tick, if it is one that machines compare.
    pub(super) checksum: Option<u64>,
}

/// The records of the latest confirmed ticks. The app may not have run the last of them yet.
pub(super) struct History<A: Action> {
    records: VecDeque<TickRecord<A>>,
    last_tick: u64,
    /// A player at the machine that sent the latest record which we did not confirm ourselves.
    pub(super) source: u8,
}

impl<A: Action> History<A> {
    /// An empty history, whose first record will be that of the tick after `tick`.
    pub(super) fn after(tick: u64) -> Self {
        Self { records: VecDeque::new(), last_tick: tick, source: 0 }
    }

    pub(super) fn last_tick(&self) -> u64 {
        self.last_tick
    }

    /// Adds a record if it is the next one. Several members may send the same.
    pub(super) fn add(&mut self, tick: u64, record: TickRecord<A>) {
        if tick == self.last_tick + 1 {
            self.records.push_back(record);
            self.last_tick = tick;
        }
    }

    /// The records that are kept of the ticks after `tick`.
    pub(super) fn since(&self, tick: u64) -> impl Iterator<Item = (u64, &TickRecord<A>)> {
        let wanted = usize::try_from(self.last_tick.saturating_sub(tick)).unwrap_or(usize::MAX);
        let count = wanted.min(self.records.len());
        (self.last_tick + 1 - count as u64..).zip(self.records.range(self.records.len() - count..))
    }

    /// Drops the records that neither the app, which has run up to `tick`, nor a peer can need.
    pub(super) fn prune(&mut self, tick: u64) {
        while self.records.len() as u64 > self.last_tick - tick + KEPT {
            self.records.pop_front();
        }
    }
}
