//! Fetches a save from one machine, the *donor*, and passes it on to those that need one as it arrives.

use std::time::Duration;

use super::member::{Member, Stage};
use super::{MatchHost, Phase};
use crate::netplay::link::{Lane, MAX_FRAME_TIME};
use crate::netplay::protocol::{Ending, FromHost, INTERRUPTION, MachineId, OVER, SavePart};

/// The most machines that are sent a save at once. The host may have to hold a copy for each.
const MAX_LOADING: usize = 8;
/// If nothing comes from a donor for this long, another is asked.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Fetch {
    donor: MachineId,
    received: usize,
    idle: Duration,
}

impl MatchHost {
    pub(super) fn fetch_save(&mut self, delta: Duration) {
        if let Some(fetch) = &mut self.fetch {
            fetch.idle += delta.min(MAX_FRAME_TIME);
            let (is_overdue, donor) = (fetch.idle > PATIENCE, fetch.donor);
            match self.position(donor) {
                Some(_) if !is_overdue => return,
                at => at.into_iter().for_each(|at| self.members[at].failed_saves += 1),
            }
            self.end_fetch(Stage::WantsSave);
        }
        let wanting = self.next_receivers();
        if wanting.is_empty() {
            return;
        }
        if let Some(at) = self.best_donor() {
            self.members[at].send(&FromHost::WantSave);
            self.fetch =
                Some(Fetch { donor: self.members[at].id, received: 0, idle: Duration::ZERO });
        } else if self.present().all(|member| member.stage == Stage::WantsSave) {
            // No machine has the state any more. Before the start, those who come again set a new one.
            if self.phase != Phase::Waiting {
                return self.end_match(Ending::Denied(OVER.to_owned()));
            }
            for at in wanting {
                self.dismiss(at, &Ending::Removed);
            }
        }
    }

    /// The members that want a save, as far as there is room for them.
    fn next_receivers(&self) -> Vec<usize> {
        let mut wanting = self.in_stage(Stage::WantsSave);
        wanting.truncate(MAX_LOADING.saturating_sub(self.in_stage(Stage::Loading).len()));
        wanting
    }

    /// The host's own machine if it can, since then the save crosses the network only once.
    fn best_donor(&self) -> Option<usize> {
        let has_state = |it: &Member| matches!(it.stage, Stage::Ready | Stage::Following);
        let donors = self.members.iter().enumerate().filter(|(_, it)| {
            has_state(it) && it.confirmed >= self.log.start && it.link.silence < INTERRUPTION
        });
        let best = donors.min_by_key(|(_, it)| {
            let place = (!it.peer.is_local(), !self.roster.has(it.id));
            (it.failed_saves, place, it.rate.is_stopped(), it.link.round_trip.mean)
        });
        best.map(|(at, _)| at)
    }

    fn end_fetch(&mut self, next: Stage) {
        self.fetch = None;
        self.in_stage(Stage::Receiving).into_iter().for_each(|at| self.members[at].enter(next));
    }

    /// Passes on a part from the member `at`, if it is the one that the host waits for.
    pub(super) fn pass_on(&mut self, at: usize, part: Result<SavePart, String>) {
        let (sender, limit) = (self.members[at].id, self.limits.save);
        let Some(fetch) = self.fetch.as_mut().filter(|fetch| fetch.donor == sender) else { return };
        let part = match part {
            Ok(part) if part.offset != fetch.received || part.bytes.is_empty() => return,
            Ok(SavePart { len, .. }) if len > limit => {
                return self.deny_save(&format!(
                    "its save has {len} bytes, and the host's limit is {limit}"
                ));
            }
            Ok(part) => part,
            Err(cause) => return self.deny_save(&cause),
        };
        (fetch.received, fetch.idle) = (part.offset + part.bytes.len(), Duration::ZERO);
        let is_last = fetch.received >= part.len;
        for at in self.next_receivers().into_iter().filter(|_| part.offset == 0) {
            self.members[at].enter(Stage::Receiving);
            self.members[at].confirmed = part.tick;
        }
        self.broadcast(Lane::Bulk, &FromHost::Save(part), |member| {
            member.stage == Stage::Receiving
        });
        if is_last {
            self.end_fetch(Stage::Loading);
        }
    }

    fn deny_save(&mut self, cause: &str) {
        self.end_fetch(Stage::WantsSave);
        for at in self.in_stage(Stage::WantsSave) {
            self.dismiss(at, &Ending::Denied(format!("it cannot be saved: {cause}")));
        }
    }
}
