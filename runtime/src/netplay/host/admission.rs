//! Decides whether a machine that has applied may play or watch, and as whom.

use super::member::{Member, Stage};
use super::{MatchHost, Phase};
use crate::netplay::Mismatch;
use crate::netplay::protocol::{
    Ending, FromHost, GRACE, INTERRUPTION, Introduction, OVER, Purpose, Welcome,
};

const NO_SEAT: &str = "it has no such free seat; to take a seat back, give the builder its `ticket`, and \
    to make room, raise `players` or name more seats with `open_player`";
const NO_SPECTATOR: &str =
    "it has no room for a spectator; raise `max_spectators` on a player's machine";

/// Why a machine is not admitted now.
enum Obstacle {
    /// It may be later.
    Wait,
    Differs(Mismatch),
    End(Ending),
}

fn denied(reason: impl Into<String>) -> Obstacle {
    Obstacle::End(Ending::Denied(reason.into()))
}

fn not_open(player: u8) -> Obstacle {
    denied(format!(
        "player {player} may not join from this address; the machines of the match must list it with \
         `remote_player`, or allow any address with `open_player({player})`"
    ))
}

impl MatchHost {
    pub(super) fn admit_applicants(&mut self) {
        for at in self.in_stage(Stage::Applying) {
            let theirs = self.members[at].introduction.clone();
            let listed = self.listed.players_at(&self.members[at].peer);
            match self.admit(at, &theirs, &listed) {
                Ok(()) | Err(Obstacle::Wait) => {}
                Err(Obstacle::End(ending)) => self.dismiss(at, &ending),
                Err(Obstacle::Differs(mismatch)) => {
                    let player = self.terms.players.first().copied().unwrap_or(0);
                    self.dismiss(at, &Ending::Refused { player, mismatch });
                    // Among peers the match cannot start without that machine.
                    if let (Purpose::Found, Some(&player)) = (theirs.purpose, listed.first()) {
                        self.end_match(Ending::Refused { player, mismatch });
                    }
                }
            }
        }
    }

    /// `listed` are the players whom the builder has listed at the applicant's address.
    fn admit(&mut self, at: usize, theirs: &Introduction, listed: &[u8]) -> Result<(), Obstacle> {
        let is_first = !self.is_in_session() && self.present().next().is_none();
        match (&self.phase, theirs.purpose) {
            (Phase::Over(ending), Purpose::Found | Purpose::Follow)
                if self.own_machine().is_some() =>
            {
                return Err(Obstacle::End(ending.clone()));
            }
            (Phase::Over(_), _) => return Err(denied(OVER)),
            (Phase::Waiting, Purpose::Found) if is_first => {
                (self.terms, self.origin.tick) = (theirs.clone(), theirs.tick);
            }
            (Phase::Playing, _) | (_, Purpose::Found | Purpose::Referee | Purpose::Follow) => {}
            _ => return Err(Obstacle::Wait),
        }
        if self.terms.rules.match_id != theirs.rules.match_id {
            return Err(denied("its host has another `match_id`"));
        } else if let Some(mismatch) = self.terms.mismatch(theirs) {
            return Err(Obstacle::Differs(mismatch));
        }
        let is_new = !self.roster.has(theirs.machine);
        let (players, stage) = match theirs.purpose {
            _ if self.position(theirs.machine).is_some() => {
                return Err(Obstacle::End(Ending::Removed));
            }
            Purpose::Follow => (self.judge_follower(at, theirs)?, Stage::Ready),
            Purpose::Referee if self.members[at].peer.is_local() => (Vec::new(), Stage::Ready),
            Purpose::Found if self.phase == Phase::Waiting => self.judge_founder(theirs, listed)?,
            Purpose::Watch if is_new => (self.judge_spectator()?, Stage::WantsSave),
            Purpose::Found | Purpose::Join | Purpose::Return if is_new => {
                (self.judge_joiner(theirs, listed)?, Stage::WantsSave)
            }
            _ => return Err(Obstacle::End(Ending::Removed)),
        };
        self.claim(at, &players)?;

        let (host, min_players) = (self.own_machine(), self.terms.rules.min_players);
        let member = &mut self.members[at];
        member.enter(stage);
        member.players.clone_from(&players);
        member.confirmed = if stage == Stage::Ready { theirs.tick } else { 0 };
        let (machine, origin) = (member.id, self.origin);
        member.send(&FromHost::Welcome(Welcome { machine, players, host, min_players, origin }));
        member.send(&FromHost::Status(self.status.clone()));
        Ok(())
    }

    fn judge_founder(
        &self,
        theirs: &Introduction,
        listed: &[u8],
    ) -> Result<(Vec<u8>, Stage), Obstacle> {
        let ours = &self.terms;
        let players = self.choose_seats(theirs, ours.rules.first_seats());
        let stage = match players.last() {
            Some(&player) if self.own_machine().is_some() && listed.is_empty() => {
                return Err(not_open(player));
            }
            _ if theirs.rules.founders != ours.rules.founders => {
                return Err(Obstacle::Differs(Mismatch::Players));
            }
            // With no seat among those who start, it may get one afterwards.
            last if last.is_none_or(|&it| usize::from(it) >= ours.rules.founders) => {
                return Err(Obstacle::Wait);
            }
            _ if (ours.tick, ours.checksum) == (theirs.tick, theirs.checksum) => Stage::Ready,
            // In a rematch the apps have left the last match at different ticks.
            _ if ours.previous.is_some() && ours.previous == theirs.previous => Stage::WantsSave,
            _ => return Err(Obstacle::Differs(Mismatch::State)),
        };
        Ok((players, stage))
    }

    /// The seats that a machine asks for, or else its ticket's, or else the first of `seats` that is free.
    fn choose_seats(&self, theirs: &Introduction, seats: impl Iterator<Item = u8>) -> Vec<u8> {
        let held = self.present().filter(|member| member.introduction.ticket == theirs.ticket);
        let owned = self.roster.owners.iter().filter(|(_, owner)| **owner == theirs.ticket.owner());
        let is_held = |player| self.members.iter().any(|member| member.has_any_of(&[player]));
        let free = seats.filter(|&it| !self.roster.owners.contains_key(&it) && !is_held(it));
        let choices = [
            theirs.players.clone(),
            owned.map(|(player, _)| *player).collect(),
            held.flat_map(|member| member.players.clone()).collect(),
            free.take(1).collect(),
        ];
        choices.into_iter().find(|players| !players.is_empty()).unwrap_or_default()
    }

    fn judge_joiner(&self, theirs: &Introduction, listed: &[u8]) -> Result<Vec<u8>, Obstacle> {
        let (open, is_among_peers) = (&self.terms.rules.open, self.own_machine().is_some());
        let players = self.choose_seats(theirs, open.iter().copied());
        for player in &players {
            match self.roster.owners.get(player) {
                Some(&owner) if owner == theirs.ticket.owner() => {}
                _ if listed.contains(player) => {}
                owner if open.contains(player) && (is_among_peers || owner.is_none()) => {}
                _ => return Err(if is_among_peers { not_open(*player) } else { denied(NO_SEAT) }),
            }
        }
        if players.is_empty() { Err(denied(NO_SEAT)) } else { Ok(players) }
    }

    fn judge_spectator(&self) -> Result<Vec<u8>, Obstacle> {
        let all = self.present().map(|member| &member.introduction);
        let (spectators, others): (Vec<_>, Vec<_>) =
            all.partition(|it| it.purpose == Purpose::Watch);
        let has_room = others.iter().any(|it| spectators.len() < it.rules.max_spectators);
        if has_room { Ok(Vec::new()) } else { Err(denied(NO_SPECTATOR)) }
    }

    /// Takes in a machine of the lost host's match, with the ticks that it has and this host lacks.
    fn judge_follower(&mut self, at: usize, theirs: &Introduction) -> Result<Vec<u8>, Obstacle> {
        let recalled = std::mem::take(&mut self.members[at].recalled);
        let is_ours =
            self.terms.purpose == Purpose::Follow && self.terms.previous == theirs.previous;
        if is_ours && self.phase != Phase::Playing && theirs.tick > self.log.closed {
            let lacking = self.log.closed + 1..=theirs.tick;
            for (tick, entry) in recalled.into_iter().filter(|it| lacking.contains(&it.0)) {
                self.log.add(tick, entry);
            }
            (self.log.closed, self.terms.tick) = (theirs.tick, theirs.tick);
            self.roster = self.log.roster().clone();
        }
        // One that comes late may have confirmed ticks that this host has since filled otherwise.
        if is_ours && theirs.tick <= self.terms.tick && self.roster.has(theirs.machine) {
            Ok(self.roster.players_at(theirs.machine).to_vec())
        } else {
            Err(Obstacle::End(Ending::Removed))
        }
    }

    /// Frees seats for an applicant, if they are held only by an earlier session of its own machine.
    fn claim(&mut self, at: usize, players: &[u8]) -> Result<(), Obstacle> {
        let (applicant, mut earlier) = (&self.members[at], Vec::new());
        let theirs = &applicant.introduction;
        for &player in players {
            let Some(holder) = self.members.iter().position(|it| it.has_any_of(&[player])) else {
                // After a takeover, the seat's machine may still be on its way to this host.
                let is_owner = self.roster.owners.get(&player) == Some(&theirs.ticket.owner());
                if !is_owner && self.roster.players().contains(&player) {
                    return Err(Obstacle::Wait);
                }
                continue;
            };
            let Member { peer, introduction, link, .. } = &self.members[holder];
            let is_later = !matches!(theirs.purpose, Purpose::Return | Purpose::Follow);
            if *peer == applicant.peer || (introduction.ticket == theirs.ticket && is_later) {
                earlier.push(holder);
            } else if link.silence < INTERRUPTION && applicant.waited > GRACE {
                return Err(denied(format!("player {player} is still in the match")));
            } else {
                // A machine that has just crashed is not known to be silent yet.
                return Err(Obstacle::Wait);
            }
        }
        for holder in earlier {
            self.dismiss(holder, &Ending::Superseded);
        }
        Ok(())
    }
}
