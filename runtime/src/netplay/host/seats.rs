//! Changes of who plays: the start, a takeover, joining and leaving.

use std::time::Duration;

use super::member::{Member, Stage};
use super::quorum::{Electorate, Quorum};
use super::{MatchHost, Phase, Seating};
use crate::netplay::PlayerEvent;
use crate::netplay::protocol::{
    CHECK_PERIOD, Ending, Entry, FromHost, GRACE, INTERRUPTION, Log, MachineId, Purpose, Roster,
    whole,
};

/// A joiner takes its seat once it is no further behind the host than its round trip and this.
const JOINING_LAG: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Departure {
    /// Its player has chosen to leave.
    Goodbye,
    /// The host has ended its session.
    Ended,
    /// It may be playing on beyond a split in the network.
    Lost,
}

impl MatchHost {
    /// The machines that are ready to start, in the order of their players.
    fn founders(&self) -> Roster {
        let ready = self.present().filter(|it| it.stage == Stage::Ready && !it.players.is_empty());
        let mut founders: Vec<_> =
            ready.map(|member| (member.id, member.players.clone())).collect();
        founders.sort_by(|a, b| a.1.cmp(&b.1));
        Roster(founders)
    }

    /// Before the start, tells the machines who has come.
    pub(super) fn announce_presence(&mut self) {
        if matches!(self.phase, Phase::Waiting) {
            let message = FromHost::Present(self.founders().players());
            let ready = self.members.iter_mut().filter(|member| member.stage == Stage::Ready);
            ready.for_each(|member| member.send(&message));
        }
    }

    /// The machine that this host runs on, if it is a player's.
    pub(super) fn own_machine(&self) -> Option<MachineId> {
        let own = self.present().find(|member| member.peer.is_local());
        own.filter(|_| matches!(self.seating, Seating::Listed(_))).map(|member| member.id)
    }

    pub(super) fn start_if_all_have_come(&mut self) {
        let founders = self.founders();
        let Some((rules, start)) =
            self.terms.as_ref().and_then(|it| Some((&it.rules, it.purpose.start()?)))
        else {
            return;
        };
        // The machines need their round trips to find their places in the first frame.
        let is_measured =
            |it: &Member| it.link.silence < INTERRUPTION && it.link.round_trip.mean.is_some();
        if founders.0.is_empty() && !self.is_in_session {
            // Those who set the terms have gone, so the next to come sets new ones.
            self.terms = None;
            for at in 0..self.members.len() {
                if self.members[at].stage != Stage::Applying {
                    self.dismiss(at, Ending::Removed, Departure::Ended);
                }
            }
        } else if founders.players().len() == usize::from(rules.founders)
            && self.present().any(|it| it.peer.is_local() && it.stage == Stage::Ready)
                == self.is_in_session
            && self.present().filter(|it| founders.has(it.id)).all(is_measured)
        {
            (self.log, self.phase) = (Log::after(start.tick, founders.clone()), Phase::Playing);
            (self.roster, self.roster_tick) = (founders, start.tick);
            self.quorum = self.electorate().map(Quorum::new);
            let message = FromHost::Start(self.roster.clone());
            for at in 0..self.members.len() {
                if self.members[at].stage == Stage::Ready {
                    self.members[at].confirmed = start.tick;
                    self.members[at].send(&message);
                    self.follow(at);
                }
            }
        }
    }

    /// Among peers: the machines of the roster.
    fn electorate(&self) -> Option<Electorate> {
        Some(Electorate::new(self.roster.machines().collect(), self.own_machine()?))
    }

    /// Lets a member that is ready run the log, from the tick that it has confirmed.
    fn follow(&mut self, at: usize) {
        self.send_log(at);
        self.note_owner(at);
        self.members[at].enter(Stage::Following);
    }

    fn note_owner(&mut self, at: usize) {
        let member = &self.members[at];
        if let Some(introduction) = &member.introduction {
            self.owners.extend(member.players.iter().map(|&player| (player, introduction.ticket)));
        }
    }

    /// Whether the machines for which `counts` holds may go on with the match.
    pub(super) fn has_quorum(&self, counts: impl Fn(MachineId) -> bool) -> bool {
        self.terms.as_ref().is_some_and(|terms| terms.rules.min_players <= 1)
            || self.quorum.as_ref().is_none_or(|quorum| quorum.holds(&counts))
    }

    pub(super) fn take_over_if_enough_have_come(&mut self) {
        let (Some((succession, _)), Some(terms)) = (&self.succession, &self.terms) else { return };
        let (lost, has_come) = (succession.machine, |machine| self.position(machine).is_some());
        let have_all_come =
            self.roster.machines().all(|machine| machine == lost || has_come(machine));
        // A machine that has more of the log than this one must send that before it introduces itself.
        let is_sending = |it: &Member| it.introduction.is_none() && it.link.silence < INTERRUPTION;
        let patience =
            if self.present().any(is_sending) { terms.rules.silence_limit() } else { GRACE };
        if self.own_machine().is_some_and(|own| self.roster.has(own))
            && self.has_quorum(has_come)
            && (have_all_come || self.age >= patience)
        {
            (self.phase, self.age) = (Phase::Playing, Duration::ZERO);
            self.change_roster(&[lost], None);
            self.seat_joiners();
        } else if self.age >= terms.rules.silence_limit().saturating_add(GRACE) {
            let player = self.roster.players_at(lost).first().copied().unwrap_or(0);
            self.end_match(Ending::Lost { player });
        }
    }

    /// Seats each joiner that has caught up, and resumes each machine that has come from the lost host.
    pub(super) fn seat_joiners(&mut self) {
        for at in 0..self.members.len() {
            let member = &self.members[at];
            let lag = member.link.round_trip.mean.unwrap_or_default() + JOINING_LAG;
            let lag = 2 * CHECK_PERIOD + whole(self.clock.rate.ticks_in(lag));
            match member.stage {
                Stage::Ready if matches!(member.purpose(), Some(Purpose::Follow { .. })) => {
                    self.follow(at);
                    self.members[at].send(&FromHost::Resume);
                }
                Stage::Following
                    if !member.players.is_empty()
                        && !self.roster.has(member.id)
                        && member.confirmed + lag >= self.log.closed() =>
                {
                    let seat = (member.id, member.players.clone());
                    let replaced = std::mem::take(&mut self.members[at].replaces);
                    for &machine in &replaced {
                        self.excuse(machine);
                    }
                    self.note_owner(at);
                    self.change_roster(&replaced, Some(seat));
                }
                _ => {}
            }
        }
    }

    /// Dismisses a member whose machine has come back in a new session. It stays in the roster until that
    /// session has caught up, so the match is never short of its players.
    pub(super) fn supersede(&mut self, at: usize) {
        self.roster_tick = self.roster_tick.max(self.members[at].last_tick + 1);
        self.send_ending(at, Ending::Superseded);
    }

    /// Takes a member that has just been dismissed out of the roster, after the last of its acts.
    pub(super) fn unseat(&mut self, at: usize, departure: Departure) {
        let member = &self.members[at];
        let machine = member.id;
        self.roster_tick = self.roster_tick.max(member.last_tick + 1);
        if let (Departure::Goodbye, Some(terms)) = (departure, &self.terms) {
            let players = self.roster.players_at(machine);
            self.owners.retain(|it, _| !(players.contains(it) && terms.rules.open.contains(it)));
        }
        if departure != Departure::Lost {
            self.excuse(machine);
        }
        match self.phase {
            Phase::Waiting => self.announce_presence(),
            Phase::Playing => self.change_roster(&[machine], None),
            Phase::Gathering | Phase::Over(_) => {}
        }
    }

    fn excuse(&mut self, machine: MachineId) {
        self.quorum.iter_mut().for_each(|quorum| quorum.excuse(machine));
    }

    /// Removes the machines that have been silent beyond the timeout, if enough others are there.
    pub(super) fn remove_silent(&mut self) {
        self.drop_idle_links();
        let (Phase::Playing, Some(terms)) = (&self.phase, &self.terms) else { return };
        let limit = terms.rules.silence_limit();
        let is_lost = |machine| self.silence_of(machine) > limit;
        let Some((machine, players)) = self.roster.0.iter().find(|seat| is_lost(seat.0)) else {
            return;
        };
        if self.has_quorum(|machine| self.silence_of(machine) < INTERRUPTION) {
            match self.position(*machine) {
                Some(at) => self.drop_member(at, Departure::Lost),
                None => self.change_roster(&[*machine], None),
            }
        } else if !self.has_quorum(|machine| self.roster.has(machine) && !is_lost(machine)) {
            self.end_match(Ending::Lost { player: players[0] });
        }
    }

    /// Logs a change, or ends the match if that would leave too few players.
    fn change_roster(&mut self, leaving: &[MachineId], joining: Option<(MachineId, Vec<u8>)>) {
        let mut roster = self.roster.clone();
        let left = roster.0.extract_if(.., |(machine, _)| leaving.contains(machine));
        let left: Vec<_> = left.flat_map(|(_, players)| players).collect();
        let joined = joining.iter().flat_map(|(_, players)| players).copied();
        let changes =
            left.iter().copied().map(PlayerEvent::Left).chain(joined.map(PlayerEvent::Joined));
        let changes: Vec<_> = changes.collect();
        let least = self.terms.as_ref().map_or(1, |terms| terms.rules.min_players.max(1));
        if let (Some(&player), None) = (left.first(), &joining)
            && roster.players().len() < least.into()
        {
            self.end_match(Ending::Lost { player });
        } else if !changes.is_empty() {
            roster.0.extend(joining);
            self.roster_tick = self.roster_tick.max(self.log.closed() + 1);
            self.roster = roster.clone();
            self.add_to_log(self.roster_tick, Entry::Seats(Box::new((roster, changes))));
            if let (Some(electorate), Some(quorum)) = (self.electorate(), &mut self.quorum) {
                quorum.latest = electorate;
            }
        }
    }
}
