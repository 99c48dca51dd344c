//! How the members agree on who plays, and from which tick.
//!
//! A GGRS session cannot gain or lose a player. So a match is a series of *views*, each one GGRS
//! session with fixed members. When a member's [`Roster`] changes, because it has given up on a
//! machine, admitted one, or heard that another member has:
//!
//! 1. It ends its view, and reports the new roster and its last confirmed tick to all members.
//! 2. It sends the confirmed ticks that they lack to those who report an earlier tick.
//! 3. Once every member has reported the same roster, the next view starts after the highest of
//!    their ticks. All work that out from the same reports, so none needs to lead.
//!
//! If the roster changes again on the way, these steps start over. That is safe even if some member
//! has already begun the view: it can confirm no tick there without everyone's input, and it too will
//! stop and report. So a tick that any remaining member has confirmed is never run differently.

use std::collections::BTreeMap;
use std::time::Duration;

use super::history::History;
use super::link::{Link, Status};
use super::message::{Message, Report};
use super::network::Network;
use super::packet::Role;
use super::roster::{MachineId, Roster};
use crate::game::input::Action;
use crate::netplay::wire::INTERRUPTION;
use crate::netplay::{Address, SessionError};

/// How much longer than a silent member one is awaited that answers but does not do its part. It may
/// be waiting for a third, which must time out first.
pub(super) const GRACE: Duration = INTERRUPTION.saturating_mul(2);

/// How far a member has been told of our latest report.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Told {
    Report,
    MissingTicks,
}

#[derive(Default)]
pub(super) struct Membership {
    /// Empty until this machine is a member.
    pub(super) roster: Roster,
    /// Our latest report. It has an older roster between a change and `stop`.
    report: Report,
    told: BTreeMap<MachineId, Told>,
    /// The time since that report.
    pub(super) waited: Duration,
}

impl Membership {
    /// Makes the first roster, once a founder has a link with all the others.
    pub(super) fn found<A: Action, Addr: Address>(&mut self, network: &Network<A, Addr>) {
        let founders = || {
            let links = network.links.iter().filter(|link| link.status != Status::Connecting);
            links.filter(|link| link.identity.role == Role::Founder)
        };
        if let Some(founder) = founders().find(|link| link.inbox.report.is_some()) {
            self.adopt(network, founder.id);
        } else if founders().count() == network.settings.addresses().len() {
            self.roster.admit(network.id, &network.identity.players);
            founders().for_each(|link| self.roster.admit(link.id, &link.identity.players));
        }
    }

    /// Becomes a member, if `peer` has reported a roster that has this machine in it.
    pub(super) fn adopt<A: Action, Addr: Address>(
        &mut self,
        network: &Network<A, Addr>,
        peer: MachineId,
    ) {
        let report = network.link(peer).and_then(|link| link.inbox.report.as_ref());
        if let Some(Report { roster, .. }) = report
            && roster.players_at(network.id) == network.identity.players
        {
            self.roster.merge(roster);
        }
    }

    /// Takes in the other members' reports. Those of a machine that has left no longer count.
    pub(super) fn merge_reports<A: Action, Addr: Address>(
        &mut self,
        network: &Network<A, Addr>,
    ) -> Result<(), SessionError> {
        for link in &network.links {
            if !self.roster.is_member(link.id) {
                continue;
            }
            if link.status == Status::DroppedUs {
                return Err(SessionError::Removed);
            }
            if let Some(report) = link.inbox.report.as_ref().filter(|it| it.roster != self.roster) {
                self.roster.merge(&report.roster);
            }
        }
        if self.roster.is_member(network.id) { Ok(()) } else { Err(SessionError::Removed) }
    }

    /// Removes the members that there is no use in waiting for. `stuck` are those that have not done
    /// their part in time.
    pub(super) fn remove_lost<A: Action, Addr: Address>(
        &mut self,
        network: &Network<A, Addr>,
        stuck: Vec<MachineId>,
    ) {
        let limit = network.settings.silence_limit();
        let others = || self.roster.members().filter(|&id| id != network.id);
        let links = || others().filter_map(|id| network.link(id));
        // If it is we who are cut off, all fall silent at about the same time. Giving up on them
        // together, we end with an error before we can tell anyone that a sound machine is lost.
        let has_timed_out = links().any(|link| link.is_lost(limit) && link.is_interrupted());
        let limit = if has_timed_out { INTERRUPTION.max(limit / 2) } else { limit };
        let mut lost: Vec<_> =
            links().filter(|link| link.is_lost(limit)).map(|link| link.id).collect();
        lost.extend(others().filter(|&id| network.has_dropped(id)));
        if lost.is_empty() && !links().any(Link::is_interrupted) {
            lost = stuck;
        }
        for id in lost {
            self.roster.remove(id);
        }
    }

    /// The members that hold up the next view, once they have had time enough.
    pub(super) fn stuck<A: Action, Addr: Address>(
        &self,
        network: &Network<A, Addr>,
        history: &History<A>,
    ) -> Vec<MachineId> {
        if self.waited < network.settings.silence_limit().saturating_add(GRACE) {
            return Vec::new();
        }
        let others = || self.roster.members().filter(|&id| id != network.id);
        let unheard: Vec<_> =
            others().filter(|&id| self.reported_tick(network, id).is_none()).collect();
        if !unheard.is_empty() {
            return unheard;
        }
        others().filter(|&id| self.reported_tick(network, id) > Some(history.last_tick())).collect()
    }

    /// Admits the joiners that have asked us.
    pub(super) fn admit_joiners<A: Action, Addr: Address>(&mut self, network: &Network<A, Addr>) {
        for link in network.links.iter().filter(|link| link.inbox.wants_to_play) {
            if link.identity.role == Role::Joiner && link.status == Status::Connected {
                self.roster.admit(link.id, &link.identity.players);
            }
        }
    }

    pub(super) fn has_changed(&self) -> bool {
        self.roster.version() != self.report.roster.version()
    }

    /// Makes our report of a changed roster, at our last confirmed tick.
    ///
    /// # Errors
    /// If a player has left, and fewer than `min_players` remain.
    pub(super) fn stop(&mut self, tick: u64, min_players: usize) -> Result<(), SessionError> {
        if self.roster.seats().len() < min_players {
            let mut departed =
                self.roster.departed().filter(|&id| !self.report.roster.has_departed(id));
            if let Some(id) = departed.next() {
                return Err(SessionError::Disconnected { player: self.roster.players_at(id)[0] });
            }
        }
        self.report = Report { roster: self.roster.clone(), tick };
        self.told.clear();
        self.waited = Duration::ZERO;
        Ok(())
    }

    /// The tick in a member's report of the present roster.
    fn reported_tick<A: Action, Addr: Address>(
        &self,
        network: &Network<A, Addr>,
        id: MachineId,
    ) -> Option<u64> {
        let report = if id == network.id {
            &self.report
        } else {
            network.link(id)?.inbox.report.as_ref()?
        };
        (report.roster == self.roster).then_some(report.tick)
    }

    /// Exchanges reports and missing ticks. Returns whether the next view can start, which it does
    /// after the history's last tick.
    pub(super) fn negotiate<A: Action, Addr: Address>(
        &mut self,
        network: &mut Network<A, Addr>,
        history: &mut History<A>,
    ) -> bool {
        let ticks: Vec<_> =
            self.roster.members().map(|id| self.reported_tick(network, id)).collect();
        let highest = ticks.iter().flatten().copied().max().unwrap_or_default();
        for (id, reported) in self.roster.members().zip(&ticks) {
            let Some(link) = network.link_mut(id) else { continue };
            for (tick, record) in std::mem::take(&mut link.inbox.ticks) {
                history.source = link.first_player();
                history.add(tick, record);
            }
            let told = self.told.entry(id).or_insert_with(|| {
                link.send(&Message::Report(self.report.clone()));
                Told::Report
            });
            if let (Some(reported), Told::Report) = (*reported, *told) {
                *told = Told::MissingTicks;
                for (tick, record) in
                    history.since(reported).filter(|(tick, _)| *tick <= self.report.tick)
                {
                    link.send(&Message::Tick(tick, record.clone()));
                }
            }
        }
        ticks.iter().all(Option::is_some) && history.last_tick() == highest
    }
}
