//! A member's service to spectators and joiners: a save, and then the record of each confirmed tick.
//!
//! Nothing here waits. A watcher that cannot keep up is dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::link::Status;
use super::message::Message;
use super::network::Network;
use super::roster::{MachineId, Roster};
use super::simulation::Simulation;
use crate::app::App;
use crate::ecs::SnapshotError;
use crate::game::input::Action;
use crate::netplay::Address;

/// Records are sent in batches, after this time or this many ticks.
const BATCH_TIME: Duration = Duration::from_millis(50);
const BATCH_TICKS: u64 = 16;
/// The most bytes, apart from its save, that may wait for one watcher.
const MAX_BACKLOG: usize = 16 << 20;

struct Subscription {
    /// The last tick that it has been sent.
    tick: u64,
    save_size: usize,
}

#[derive(Default)]
pub(super) struct Broadcast {
    /// The guests who know that we play.
    told: BTreeSet<MachineId>,
    subscriptions: BTreeMap<MachineId, Subscription>,
    until_batch: Duration,
}

impl Broadcast {
    pub(super) fn serve<A: Action, Addr: Address>(
        &mut self,
        app: &mut App,
        network: &mut Network<A, Addr>,
        simulation: &mut Simulation<A>,
        roster: &Roster,
        elapsed: Duration,
    ) -> Result<(), SnapshotError> {
        self.subscriptions.retain(|&id, _| network.link(id).is_some());
        self.told.retain(|&id| network.link(id).is_some());
        self.until_batch = self.until_batch.checked_sub(elapsed).unwrap_or(BATCH_TIME);
        let last_tick = simulation.history.last_tick();
        // Those who ask in the same frame share one save.
        let mut saved = None;
        for link in network.links.iter_mut().filter(|link| !roster.has_admitted(link.id)) {
            if self.told.insert(link.id) {
                link.send(&Message::Playing);
            }
            if !link.inbox.wants_to_watch {
                continue;
            }
            let Some(subscription) = self.subscriptions.get_mut(&link.id) else {
                let state = if let Some(state) = &saved {
                    state
                } else {
                    saved.insert(simulation.save(app)?)
                };
                let save_size = state.as_ref().map_or(0, |state| state.save.len());
                let tick = simulation.timeline.confirmed();
                self.subscriptions.insert(link.id, Subscription { tick, save_size });
                link.send(&Message::State(state.clone()));
                continue;
            };
            if self.until_batch == BATCH_TIME || last_tick - subscription.tick >= BATCH_TICKS {
                for (tick, record) in simulation.history.since(subscription.tick) {
                    link.send(&Message::Tick(tick, record.clone()));
                }
                subscription.tick = last_tick;
            }
            if link.backlog() > subscription.save_size + MAX_BACKLOG {
                link.status = Status::Broken;
            }
        }
        Ok(())
    }
}
