//! Fetches a save from one machine, the *donor*, and passes it on to those that need one as it arrives.

use std::time::Duration;

use super::member::{Member, Stage};
use super::seats::Departure;
use super::{MatchHost, Phase};
use crate::netplay::link::{Lane, MAX_FRAME_TIME, Malformed, encode};
use crate::netplay::protocol::{
    Denial, Ending, FromHost, INTERRUPTION, MachineId, SaveHead, Transfer,
};

/// The most machines that are sent a save at once. The host may have to hold a copy for each.
const MAX_LOADING: usize = 8;
/// If nothing comes from a donor for this long, another is asked.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Fetch {
    donor: MachineId,
    /// The bytes that have yet to come; `None` before the head has.
    missing: Option<usize>,
    idle: Duration,
}

impl MatchHost {
    fn loading(&self) -> usize {
        self.present().filter(|member| matches!(member.stage, Stage::Loading(_))).count()
    }

    pub(super) fn fetch_save(&mut self, delta: Duration) {
        if let Some(fetch) = &mut self.fetch {
            fetch.idle += delta.min(MAX_FRAME_TIME);
            let (donor, is_overdue) = (fetch.donor, fetch.idle > PATIENCE);
            if is_overdue || self.position(donor).is_none() {
                self.abandon_fetch();
            }
        } else if self.present().any(|member| member.stage == Stage::WantsSave)
            && self.loading() < MAX_LOADING
            && let Some(donor) = self.best_donor()
            && let Some(at) = self.position(donor)
        {
            self.last_transfer.0 += 1;
            self.members[at].send(&FromHost::WantSave(self.last_transfer));
            self.fetch = Some(Fetch { donor, missing: None, idle: Duration::ZERO });
        } else if matches!(self.phase, Phase::Playing)
            && self.present().any(|member| member.stage == Stage::WantsSave)
            && self
                .present()
                .all(|member| matches!(member.stage, Stage::Applying | Stage::WantsSave))
        {
            // Every machine has restarted, so the match's state is lost.
            self.end_match(Ending::Denied(Denial::Over));
        }
    }

    /// The host's own machine if it can, since then the save crosses the network only once.
    fn best_donor(&self) -> Option<MachineId> {
        let has_state = |member: &&Member| match self.phase {
            Phase::Waiting => member.stage == Stage::Ready,
            _ => member.stage == Stage::Following && member.confirmed >= self.log.start(),
        };
        let donors = self.present().filter(has_state).filter(|it| it.link.silence < INTERRUPTION);
        let best = donors.min_by_key(|it| {
            let (is_remote, only_watches) = (!it.peer.is_local(), !self.roster.has(it.id));
            (
                it.failed_saves,
                is_remote,
                only_watches,
                it.rate.is_stopped(),
                it.link.round_trip.mean,
            )
        });
        best.map(|member| member.id)
    }

    fn abandon_fetch(&mut self) {
        let donor = self.fetch.take().map(|fetch| fetch.donor);
        for member in &mut self.members {
            member.failed_saves += u32::from(Some(member.id) == donor);
            if member.stage == Stage::Loading(self.last_transfer) {
                member.enter(Stage::WantsSave);
                member.told = None;
            }
        }
    }

    /// The fetch that a message from a member belongs to, if it is still under way.
    fn fetch_from(&mut self, at: usize, transfer: Transfer) -> Option<&mut Fetch> {
        let is_wanted =
            |it: &&mut Fetch| it.donor == self.members[at].id && transfer == self.last_transfer;
        let fetch = self.fetch.as_mut().filter(is_wanted)?;
        fetch.idle = Duration::ZERO;
        Some(fetch)
    }

    pub(super) fn pass_on_head(
        &mut self,
        at: usize,
        transfer: Transfer,
        head: Result<SaveHead, String>,
    ) {
        let (is_playing, limit) = (matches!(self.phase, Phase::Playing), self.limits.save);
        let kept = self.log.start()..=self.log.closed();
        let Some(fetch) = self.fetch_from(at, transfer).filter(|it| it.missing.is_none()) else {
            return;
        };
        let head = match head {
            Ok(head) if head.len > limit => {
                Err(format!("its save has {} bytes, and the host's limit is {limit}", head.len))
            }
            Ok(head) if head.len == 0 || (is_playing && !kept.contains(&head.tick)) => {
                return self.abandon_fetch();
            }
            head => head,
        };
        match &head {
            Ok(head) => fetch.missing = Some(head.len),
            Err(_) => self.fetch = None,
        }
        let wanting =
            (0..self.members.len()).filter(|&at| self.members[at].stage == Stage::WantsSave);
        for at in wanting.take(MAX_LOADING - self.loading()).collect::<Vec<_>>() {
            match head.clone() {
                Ok(head) => {
                    let member = &mut self.members[at];
                    member.enter(Stage::Loading(transfer));
                    member.confirmed = head.tick;
                    member.send(&FromHost::SaveHead(transfer, head));
                    if is_playing {
                        self.send_log(at);
                    }
                }
                Err(cause) => {
                    self.dismiss(at, Ending::Denied(Denial::NoSave(cause)), Departure::Ended);
                }
            }
        }
    }

    pub(super) fn pass_on_part(
        &mut self,
        at: usize,
        transfer: Transfer,
        bytes: Vec<u8>,
    ) -> Result<(), Malformed> {
        let Some(fetch) = self.fetch_from(at, transfer) else { return Ok(()) };
        let missing = fetch.missing.and_then(|missing| missing.checked_sub(bytes.len()));
        fetch.missing = Some(missing.filter(|_| !bytes.is_empty()).ok_or(Malformed)?);
        self.fetch.take_if(|fetch| fetch.missing == Some(0));
        let message = encode(&FromHost::SavePart(transfer, bytes));
        for member in self.members.iter_mut().filter(|it| it.stage == Stage::Loading(transfer)) {
            member.link.send_encoded(Lane::Bulk, &message);
        }
        Ok(())
    }

    pub(super) fn note_loaded(&mut self, at: usize) {
        let member = &mut self.members[at];
        if matches!(member.stage, Stage::Loading(_)) {
            member.enter(if member.told.is_some() { Stage::Following } else { Stage::Ready });
            self.announce_presence();
        }
    }
}
