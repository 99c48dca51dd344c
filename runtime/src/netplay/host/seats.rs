//! Changes of who plays: the start, a takeover, joining and leaving.
//!
//! Among peers, no machine can tell a crash from a split in the network. So a host goes on only with a
//! *quorum*: more than half of the machines, or half of them if it is the host that they last had. Two
//! sides cannot both have one.

use std::time::Duration;

use super::member::{Member, Stage};
use super::{MatchHost, Phase};
use crate::netplay::link::whole;
use crate::netplay::protocol::{
    CHECK_PERIOD, Change, Ending, Entry, GRACE, INTERRUPTION, Log, MachineId, Roster, Welcome,
};

/// A joiner takes its seat once it is no further behind the host than its round trip and this.
const JOINING_LAG: Duration = Duration::from_millis(250);

impl Roster {
    fn seat(&mut self, member: &Member) {
        self.seats.push((member.id, member.players.clone()));
        let owner = member.introduction.ticket.owner();
        self.owners.extend(member.players.iter().map(|&player| (player, owner)));
    }

    /// Its machines, from the host's.
    fn electorate(&self, host: Option<MachineId>) -> Vec<MachineId> {
        let mut machines: Vec<_> = self.machines().collect();
        machines.sort_by_key(|&machine| Some(machine) != host);
        machines
    }
}

/// Whether the machines that count are more than half of an electorate, or the half with its first.
fn is_quorum(electorate: &[MachineId], counts: &impl Fn(MachineId) -> bool) -> bool {
    let votes = electorate.iter().chain(electorate).chain(electorate.first());
    votes.filter(|&&machine| counts(machine)).count() > electorate.len()
}

impl MatchHost {
    /// Until the start, the roster has the machines that are ready, in the order of their players.
    pub(super) fn start_if_all_have_come(&mut self) {
        let mut ready: Vec<_> = self.members.iter().filter(|it| it.stage == Stage::Ready).collect();
        ready.sort_by_key(|member| &member.players);
        self.roster = Roster::default();
        for member in ready.iter().filter(|it| !it.players.is_empty()) {
            self.roster.seat(member);
        }
        // The machines need their round trips to find their places in the first frame.
        let is_measured =
            |it: &&Member| it.link.silence < INTERRUPTION && it.link.round_trip.mean.is_some();
        if self.roster.players().len() == self.terms.rules.founders.max(1)
            && ready.iter().any(|member| member.peer.is_local()) == self.is_in_session()
            && ready.iter().all(is_measured)
        {
            (self.log, self.phase) =
                (Log::after(self.terms.tick, self.roster.clone()), Phase::Playing);
            self.settle_electorate();
        }
    }

    /// Makes a new host go on with a match, of which its own machine has this log and this welcome.
    pub(crate) fn succeed(&mut self, log: Log, welcome: &Welcome, said_goodbye: bool) {
        (self.roster, self.log, self.origin) = (log.roster().clone(), log, welcome.origin);
        self.phase = Phase::Gathering(welcome.host.unwrap_or_default());
        self.electorate = self.roster.electorate(welcome.host);
        self.electorate.retain(|&machine| !said_goodbye || Some(machine) != welcome.host);
    }

    pub(super) fn take_over_if_enough_have_come(&mut self, lost: MachineId) {
        let (limit, has_come) =
            (self.terms.rules.silence_limit(), |it| self.position(it).is_some());
        let have_all_come = self.roster.machines().all(|it| it == lost || has_come(it));
        // A machine that has more of the log than this one must send that before it applies.
        let is_sending =
            |it: &Member| it.stage == Stage::Connecting && it.link.silence < INTERRUPTION;
        let patience = if self.members.iter().any(is_sending) { limit } else { GRACE };
        if has_come(self.terms.machine)
            && self.has_quorum(has_come)
            && (have_all_come || self.age >= patience)
        {
            (self.phase, self.age) = (Phase::Playing, Duration::ZERO);
            self.change_roster(&[lost], None, false);
        } else if self.age >= limit.saturating_add(GRACE) {
            let player = self.roster.first_at(lost).unwrap_or(0);
            self.end_match(Ending::Lacks { player, said_goodbye: false });
        }
    }

    /// Whether the machines that count may go on with the match. The other side of a split may not have
    /// heard of the latest change of the roster, so they must be a quorum both before it and after it.
    pub(super) fn has_quorum(&self, counts: impl Fn(MachineId) -> bool) -> bool {
        let latest = || is_quorum(&self.roster.electorate(self.own_machine()), &counts);
        self.own_machine().is_none()
            || self.terms.rules.min_players <= 1
            || (is_quorum(&self.electorate, &counts) && (self.phase != Phase::Playing || latest()))
    }

    /// Every machine has confirmed the latest change of the roster.
    pub(super) fn settle_electorate(&mut self) {
        self.electorate = self.roster.electorate(self.own_machine());
    }

    /// Seats each joiner that has caught up, in place of any earlier session of its machine.
    pub(super) fn seat_joiners(&mut self) {
        for at in 0..self.members.len() {
            let member = &self.members[at];
            let lag = member.link.round_trip.mean.unwrap_or_default() + JOINING_LAG;
            let lag = 2 * CHECK_PERIOD + whole(self.clock.rate.ticks_in(lag));
            if member.stage == Stage::Following
                && !member.players.is_empty()
                && !self.roster.has(member.id)
                && member.confirmed + lag >= self.log.closed
            {
                let earlier = self.roster.seats.iter().filter(|seat| member.has_any_of(&seat.1));
                let earlier: Vec<_> = earlier.map(|(machine, _)| *machine).collect();
                self.electorate.retain(|machine| !earlier.contains(machine));
                self.change_roster(&earlier, Some(at), false);
            }
        }
    }

    /// Takes a member that has just been dismissed out of the roster, after the last of its entries.
    pub(super) fn unseat(&mut self, at: usize, ending: &Ending) {
        let Member { id: machine, last_tick, ref players, .. } = self.members[at];
        self.roster_tick = self.roster_tick.max(last_tick + 1);
        // It stays until the later session has caught up, so the match is never short of its players.
        if *ending == Ending::Superseded {
            return;
        }
        if *ending == Ending::Left && self.roster.has(machine) {
            let open = &self.terms.rules.open;
            self.roster
                .owners
                .retain(|player, _| !(players.contains(player) && open.contains(player)));
        }
        // A machine whose session is known to have ended is on neither side of a split.
        self.electorate.retain(|&it| it != machine || *ending == Ending::Removed);
        if self.phase == Phase::Playing {
            self.change_roster(&[machine], None, *ending == Ending::Left);
        }
    }

    /// Removes a machine that has been silent beyond the timeout, if enough others are there.
    pub(super) fn remove_silent(&mut self) {
        let is_lost = |machine| self.silence_of(machine) > self.terms.rules.silence_limit();
        let Some(machine) = self.roster.machines().find(|&it| is_lost(it)) else { return };
        if self.has_quorum(|machine| self.is_heard(machine)) {
            match self.position(machine) {
                Some(at) => self.drop_member(at, &Ending::Removed),
                None => self.change_roster(&[machine], None, false),
            }
        } else if !self.has_quorum(|machine| self.roster.has(machine) && !is_lost(machine)) {
            let player = self.roster.first_at(machine).unwrap_or(0);
            self.end_match(Ending::Lacks { player, said_goodbye: false });
        }
    }

    /// Logs that some machines go and that a member comes, or ends the match if too few would remain.
    fn change_roster(&mut self, going: &[MachineId], coming: Option<usize>, said_goodbye: bool) {
        let (mut roster, coming) = (self.roster.clone(), coming.map(|at| &self.members[at]));
        let gone = roster.seats.extract_if(.., |(machine, _)| going.contains(machine));
        let leaving: Vec<_> = gone.flat_map(|(_, players)| players).collect();
        let is_short = roster.players().len() < self.terms.rules.min_players.max(1).into();
        match (leaving.first(), coming) {
            (None, None) => return,
            (Some(&player), None) if is_short => {
                return self.end_match(Ending::Lacks { player, said_goodbye });
            }
            _ => coming.into_iter().for_each(|member| roster.seat(member)),
        }
        let joining = coming.map(|member| member.players.clone()).unwrap_or_default();
        self.roster_tick = self.roster_tick.max(self.log.closed + 1);
        self.roster = roster.clone();
        self.add_to_log(
            self.roster_tick,
            Entry::Change(Change { roster, leaving, joining }.into()),
        );
    }
}
