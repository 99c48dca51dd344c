//! Decides whether a machine that has introduced itself may play or watch, and as whom.

use super::member::{Member, Stage};
use super::seats::Departure;
use super::{MatchHost, Phase, Seating};
use crate::netplay::link::Malformed;
use crate::netplay::protocol::{
    Denial, Ending, Entry, FromHost, GRACE, HostId, INTERRUPTION, Introduction, MachineId, Purpose,
    Start, Welcome,
};
use crate::netplay::{Mismatch, Ticket};

/// Why a machine is not admitted now.
enum Obstacle {
    /// It may be later.
    Wait,
    Differs(Mismatch),
    End(Ending),
}

impl From<Denial> for Obstacle {
    fn from(denial: Denial) -> Self {
        Self::End(Ending::Denied(denial))
    }
}

impl MatchHost {
    pub(super) fn admit_applicants(&mut self) {
        for at in 0..self.members.len() {
            let member = &self.members[at];
            let applying = member.introduction.as_ref().filter(|_| member.stage == Stage::Applying);
            let Some(introduction) = applying.cloned() else { continue };
            match self.admit(at, &introduction) {
                Ok(()) | Err(Obstacle::Wait) => {}
                Err(Obstacle::Differs(mismatch)) => self.refuse(at, &introduction, mismatch),
                Err(Obstacle::End(ending)) => self.dismiss(at, ending, Departure::Ended),
            }
        }
    }

    /// Among peers the match cannot start without that machine, so all the others are refused too.
    fn refuse(&mut self, at: usize, theirs: &Introduction, mismatch: Mismatch) {
        let player = self.terms.as_ref().map_or(0, Introduction::first_player);
        self.dismiss(at, Ending::Refused { player, mismatch }, Departure::Ended);
        if let (Purpose::Found(_), Some(&player)) = (theirs.purpose, self.listed(at).first()) {
            self.end_match(Ending::Refused { player, mismatch });
        }
    }

    /// The players whom the builder has listed at a member's address.
    fn listed(&self, at: usize) -> Vec<u8> {
        let Seating::Listed(listed) = &self.seating else { return Vec::new() };
        listed.iter().filter(|(_, peer)| *peer == self.members[at].peer).map(|it| it.0).collect()
    }

    fn admit(&mut self, at: usize, theirs: &Introduction) -> Result<(), Obstacle> {
        match (&self.phase, theirs.purpose) {
            (Phase::Over(ending), Purpose::Found(_) | Purpose::Follow { .. })
                if matches!(self.seating, Seating::Listed(_)) =>
            {
                return Err(Obstacle::End(ending.clone()));
            }
            (Phase::Over(_), _) => return Err(Denial::Over.into()),
            (_, Purpose::Found(_)) if self.terms.is_none() => self.terms = Some(theirs.clone()),
            _ => {}
        }
        let terms = self.terms.as_ref().ok_or(Obstacle::Wait)?;
        if terms.rules.match_id != theirs.rules.match_id {
            return Err(Denial::OtherMatch.into());
        }
        terms.build.mismatch(&theirs.build).map_or(Ok(()), |it| Err(Obstacle::Differs(it)))?;

        let (players, stage) = match (theirs.purpose, &self.phase) {
            (Purpose::Follow { machine, lost, closed }, _) => {
                self.admit_follower(at, machine, lost, closed)?;
                (self.roster.players_at(machine).to_vec(), Stage::Ready)
            }
            (Purpose::Referee(_), _) if self.members[at].peer.is_local() => {
                (Vec::new(), Stage::Ready)
            }
            (Purpose::Referee(_), _) => return Err(Obstacle::End(Ending::Removed)),
            (Purpose::Found(start), Phase::Waiting) => self.judge_founder(at, theirs, start)?,
            (_, Phase::Waiting | Phase::Gathering) => return Err(Obstacle::Wait),
            (Purpose::Watch, _) => {
                self.judge_spectator().map(|()| (Vec::new(), Stage::WantsSave))?
            }
            (Purpose::Found(_) | Purpose::Join | Purpose::Return, _) => {
                (self.judge_joiner(at, theirs)?, Stage::WantsSave)
            }
        };
        if !matches!(theirs.purpose, Purpose::Follow { .. }) {
            self.claim(at, theirs, &players)?;
        }
        self.welcome(at, players, stage);
        Ok(())
    }

    fn welcome(&mut self, at: usize, players: Vec<u8>, stage: Stage) {
        let start = self.terms.as_ref().and_then(|terms| terms.purpose.start());
        let (founder, first_tick) = match &self.succession {
            Some((succession, _)) => (succession.founder, succession.first_tick),
            None => (self.id, start.map_or(0, |start| start.tick)),
        };
        self.checks.first_tick = first_tick;
        let member = &mut self.members[at];
        member.players.clone_from(&players);
        member.enter(stage);
        member.send(&FromHost::Welcome(Welcome {
            machine: member.id,
            players,
            founder,
            first_tick,
        }));
        self.announce_presence();
    }

    fn judge_founder(
        &self,
        at: usize,
        theirs: &Introduction,
        start: Start,
    ) -> Result<(Vec<u8>, Stage), Obstacle> {
        let terms = self.terms.as_ref().ok_or(Obstacle::Wait)?;
        let seats = (0..=u8::MAX).take(terms.rules.founders.into());
        let players = match (&self.seating, self.listed(at)) {
            (Seating::Listed(_), listed) if listed.is_empty() => {
                return Err(Denial::NotOpen(theirs.first_player()).into());
            }
            (Seating::Listed(_), listed) if listed == theirs.players => listed,
            (Seating::Listed(_), _) => return Err(Obstacle::Differs(Mismatch::Players)),
            (Seating::Dedicated, _) => self.choose_seats(theirs, seats),
        };
        // With no seat among those who start, it may get one afterwards.
        if players.is_empty() || players.iter().any(|&it| u16::from(it) >= terms.rules.founders) {
            return Err(Obstacle::Wait);
        }
        match terms.purpose.start() {
            _ if theirs.rules.founders != terms.rules.founders => {
                Err(Obstacle::Differs(Mismatch::Players))
            }
            Some(ours) if (ours.tick, ours.checksum) == (start.tick, start.checksum) => {
                Ok((players, Stage::Ready))
            }
            // In a rematch the apps have left the last match at different ticks.
            Some(ours) if ours.previous.is_some() && ours.previous == start.previous => {
                Ok((players, Stage::WantsSave))
            }
            _ => Err(Obstacle::Differs(Mismatch::State)),
        }
    }

    /// The seats that a machine asks for, or else its ticket's, or else the first of `seats` that is free.
    fn choose_seats(&self, theirs: &Introduction, seats: impl Iterator<Item = u8>) -> Vec<u8> {
        let held = self.present().filter(|it| it.has_ticket(theirs.ticket)).map(|it| &it.players);
        let owned = self.owners.iter().filter(|(_, ticket)| **ticket == theirs.ticket);
        let is_free = |player: &u8| {
            !self.owners.contains_key(player)
                && !self.present().any(|it| it.players.contains(player))
        };
        let choices = [
            theirs.players.clone(),
            owned.map(|(player, _)| *player).collect(),
            held.flatten().copied().collect(),
            seats.filter(is_free).take(1).collect(),
        ];
        choices.into_iter().find(|players| !players.is_empty()).unwrap_or_default()
    }

    fn judge_joiner(&self, at: usize, theirs: &Introduction) -> Result<Vec<u8>, Obstacle> {
        let open = &self.terms.as_ref().ok_or(Obstacle::Wait)?.rules.open;
        let (players, listed) = (self.choose_seats(theirs, open.iter().copied()), self.listed(at));
        for &player in &players {
            match (&self.seating, self.owners.get(&player)) {
                (_, Some(&ticket)) if ticket == theirs.ticket => {}
                (Seating::Listed(_), _) if listed.contains(&player) || open.contains(&player) => {}
                (Seating::Listed(_), _) => return Err(Denial::NotOpen(player).into()),
                (Seating::Dedicated, None) if open.contains(&player) => {}
                (Seating::Dedicated, _) => return Err(Denial::NoSeat.into()),
            }
        }
        if players.is_empty() { Err(Denial::NoSeat.into()) } else { Ok(players) }
    }

    fn judge_spectator(&self) -> Result<(), Obstacle> {
        let admitted = self.present().filter(|member| member.stage != Stage::Applying);
        let (spectators, others): (Vec<_>, Vec<_>) =
            admitted.partition(|member| member.purpose() == Some(Purpose::Watch));
        let rules = others.iter().filter_map(|member| Some(&member.introduction.as_ref()?.rules));
        let room = rules.map(|rules| rules.max_spectators).max().unwrap_or(0);
        if spectators.len() < room { Ok(()) } else { Err(Denial::NoRoomToWatch.into()) }
    }

    /// Gives a member seats that are free, or that an earlier session of the same machine holds.
    fn claim(&mut self, at: usize, theirs: &Introduction, players: &[u8]) -> Result<(), Obstacle> {
        let (applicant, mut earlier) = (&self.members[at], Vec::new());
        for &player in players {
            match self.members.iter().position(|it| it.holds(player)) {
                Some(holder) if self.members[holder].is_earlier(applicant, theirs) => {
                    earlier.push(holder);
                }
                // A machine that has just crashed is not known to be silent yet.
                Some(holder)
                    if self.members[holder].link.silence < INTERRUPTION
                        && applicant.waited > GRACE =>
                {
                    return Err(Denial::Taken(player).into());
                }
                Some(_) => return Err(Obstacle::Wait),
                None if self.owners.get(&player) == Some(&theirs.ticket) => {}
                None if self.roster.machine_of(player).is_some() => return Err(Obstacle::Wait),
                None => {}
            }
        }
        for holder in earlier {
            self.supersede(holder);
        }
        self.members[at].replaces =
            players.iter().filter_map(|&it| self.roster.machine_of(it)).collect();
        Ok(())
    }

    pub(super) fn recall(&mut self, at: usize, tick: u64, entry: Entry) -> Result<(), Malformed> {
        if self.succession.is_none() || self.members[at].introduction.is_some() {
            return Err(Malformed);
        }
        self.members[at].recalled.push((tick, entry));
        Ok(())
    }

    /// Takes in a machine of the lost host's match, with the ticks that it has and this host lacks.
    fn admit_follower(
        &mut self,
        at: usize,
        machine: MachineId,
        lost: HostId,
        closed: u64,
    ) -> Result<(), Obstacle> {
        let removed = || Obstacle::End(Ending::Removed);
        let recalled = std::mem::take(&mut self.members[at].recalled);
        let (_, inherited) =
            self.succession.as_mut().filter(|it| it.0.lost == lost).ok_or_else(removed)?;
        if matches!(self.phase, Phase::Gathering) && closed > *inherited {
            let new =
                recalled.into_iter().filter(|(tick, _)| (*inherited + 1..=closed).contains(tick));
            new.for_each(|(tick, entry)| self.log.add(tick, entry));
            self.log.close(closed);
            (*inherited, self.roster) = (closed, self.log.roster().clone());
        }
        // One that comes late may have confirmed ticks that this host has since filled otherwise.
        let fits = (self.log.start()..=*inherited).contains(&closed);
        if !fits || !self.roster.has(machine) || self.position(machine).is_some() {
            return Err(removed());
        }
        (self.members[at].id, self.members[at].confirmed) = (machine, closed);
        Ok(())
    }
}

impl Member {
    fn holds(&self, player: u8) -> bool {
        self.stage != Stage::Dismissed && self.players.contains(&player)
    }

    fn has_ticket(&self, ticket: Ticket) -> bool {
        self.introduction.as_ref().is_some_and(|it| it.ticket == ticket)
    }

    /// Whether this is an earlier session of the applicant's machine.
    fn is_earlier(&self, applicant: &Self, theirs: &Introduction) -> bool {
        self.peer == applicant.peer
            || (self.has_ticket(theirs.ticket) && theirs.purpose != Purpose::Return)
    }
}
