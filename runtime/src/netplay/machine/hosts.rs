//! Which host a machine follows: the first, and another if that one is lost.
//!
//! Among peers the first host is at the machine of the lowest player. When it is lost, each machine
//! turns to the *candidate* that has been in the match longest, and to the next if that does not answer.
//! A candidate that enough machines come to takes over (`host/seats.rs`). A machine never returns to a
//! host that it has given up, so it cannot count on both sides of a split.

use std::time::Duration;

use super::Machine;
use super::connection::Connection;
use crate::app::App;
use crate::netplay::client::{Client, Stage};
use crate::netplay::error::Outcome;
use crate::netplay::host::MatchHost;
use crate::netplay::link::Lane;
use crate::netplay::protocol::{
    Ending, GRACE, Hello, HostId, MachineId, OVER, Purpose, ToHost, Welcome, random,
};
use crate::netplay::transport::socket::Peer;
use crate::netplay::{Mismatch, SessionError};

/// The most candidates that a machine tries.
const MAX_CANDIDATES: usize = 3;
/// How long a dedicated host, or the first host among peers, has to answer a hello.
const ANSWER_TIME: Duration = Duration::from_mins(1);

pub(super) struct Election {
    /// The lost host's.
    pub(super) welcome: Welcome,
    /// The addresses of those that have not been tried, the first last.
    candidates: Vec<Peer>,
    /// It has no link any more. It asks the lost host whether that has gone on without this machine.
    pub(super) lost: Connection,
}

impl Machine {
    /// Whether it waits for a match among peers to start.
    pub(crate) fn is_founding(&self) -> bool {
        self.settings.host.is_none()
            && self.introduction.purpose == Purpose::Found
            && self.client.stage == Stage::Outside
    }

    /// Begins to look for the match's host, as a machine that the match does not know.
    pub(super) fn find_host(&mut self) {
        self.introduction.machine = MachineId(random());
        self.turn_to(match self.settings.host.clone() {
            Some(host) => vec![host],
            None if self.is_founding() => Vec::from_iter(self.settings.players.of(0).cloned()),
            None => self.settings.players.others(),
        });
    }

    /// Says hello to those who may be the host, and runs the host if that is this machine.
    fn turn_to(&mut self, asked: Vec<Peer>) {
        let host =
            || MatchHost::new(self.key, self.settings.players.clone(), self.introduction.clone());
        self.host = asked.contains(&Peer::Local).then(host);
        self.connection = Connection::new(self.key, asked);
    }

    /// Takes a hello. Returns whether it is one that concerns this session.
    pub(super) fn hear(&mut self, from: &Peer, content: &[u8]) -> bool {
        let Some((token, mut hello)) = Hello::decode(content) else { return false };
        // The sender of a refusal may be of another release, and then cannot say who it is.
        let sender = self.settings.players.players_at(from).first().copied();
        if let (Hello::Ended(Ending::Refused { player, .. }), Some(sender)) = (&mut hello, sender) {
            *player = sender;
        }
        let reply = match (self.dispute(from, &hello).zip(sender), hello) {
            (Some((mismatch, player)), _) => {
                self.connection.ending.get_or_insert(Ending::Refused { player, mismatch });
                Some(Hello::Ended(Ending::Refused { player, mismatch }))
            }
            (_, Hello::Accepted { host, closed }) if token == self.connection.token => {
                self.apply(from, host, closed);
                None
            }
            (_, Hello::Ended(ending)) => {
                let lost = self.election.iter_mut().map(|election| &mut election.lost);
                let asker = lost.chain([&mut self.connection]).find(|it| it.token == token);
                return asker.map(|asker| asker.ending.get_or_insert(ending)).is_some();
            }
            (_, hello) if let Some(host) = &mut self.host => host.greet(from, token, hello),
            (_, Hello::Foreign) => Some(Hello::OTHER_RELEASE),
            (_, Hello::Continue(_)) => Some(Hello::Ended(Ending::Left)),
            (_, Hello::Connect { may_be_forwarded: true, .. }) if self.settings.host.is_none() => {
                self.network.forward(from);
                None
            }
            _ => None,
        };
        reply.inspect(|reply| self.network.send(from, &reply.packet(self.key, token)));
        true
    }

    /// Before the start, among peers: how the sender of a hello disagrees with this machine about who is
    /// where. Two such machines may never get as far as a link.
    fn dispute(&self, from: &Peer, hello: &Hello) -> Option<Mismatch> {
        let theirs = match hello {
            _ if !self.is_founding() => return None,
            Hello::Foreign => return Some(Mismatch::Version),
            Hello::Connect { introduction: it, .. } if it.purpose == Purpose::Found => it,
            _ => return None,
        };
        let is_either_host = [from, &Peer::Local].map(Some).contains(&self.settings.players.of(0));
        let agree = is_either_host && theirs.players == self.settings.players.players_at(from);
        (!agree).then(|| self.introduction.mismatch(theirs).unwrap_or(Mismatch::Players))
    }

    /// Makes the link to a host that has accepted it. A candidate is first sent the ticks that it lacks.
    fn apply(&mut self, from: &Peer, host: HostId, closed: u64) {
        let (log, is_recalling) = (&self.client.log, self.election.is_some());
        if is_recalling && closed < log.start {
            self.connection.ending = Some(Ending::NoAnswer);
        } else if self.connection.host.is_none() {
            let link = self.connection.accept(from, host);
            for (tick, entry) in log.since(closed).filter(|_| is_recalling) {
                link.send(Lane::Live, &ToHost::Entry { tick, entry });
            }
            link.send(Lane::Live, &ToHost::Apply);
        }
    }

    /// Ends the session, or looks for a host again, if the host has said its last or is not heard.
    pub(super) fn mind_host(&mut self, app: &mut App) -> Outcome {
        self.election.take_if(|_| self.client.stage != Stage::Orphaned);
        let (rules, connection) = (&self.introduction.rules, &self.connection);
        let limit = rules.silence_limit();
        let patience = match &self.election {
            Some(election) if election.lost.ending == Some(Ending::Removed) => {
                return Err(SessionError::Removed);
            }
            Some(_) => limit.saturating_add(GRACE),
            None if self.is_founding() => Duration::MAX,
            None if self.settings.host.is_some() => ANSWER_TIME,
            // The match may be about to notice that it has lost its host.
            None => limit.saturating_mul(2).saturating_add(GRACE),
        };
        if self.client.waited > self.settings.start_timeout() {
            let Client { status, local, .. } = &self.client;
            let is_missing = |it: &u8| !status.present.contains(it) && !local.players.contains(it);
            let knows_who = self.is_founding() || !status.present.is_empty();
            let player = rules.first_seats().find(is_missing).filter(|_| knows_who);
            return Err(SessionError::NoAnswer { player });
        }
        let silent = (connection.silence() > Some(limit)).then_some(Ending::Silent);
        let unanswered = (connection.waited > patience).then_some(Ending::NoAnswer);
        let ending = self.connection.ending.take().or(silent).or(unanswered);
        ending.map_or(Ok(()), |ending| self.recover(app, ending))
    }

    fn recover(&mut self, app: &mut App, ending: Ending) -> Outcome {
        if let Stage::Differing { tick, player } = self.client.stage {
            let report = self.client.report.clone().map(Box::new);
            return Err(SessionError::Desync { player, tick, report });
        }
        if self.election.is_none() && ending != Ending::NoAnswer {
            self.has_heard_goodbye =
                matches!(ending, Ending::Left | Ending::Lacks { said_goodbye: true, .. });
        }
        let (is_among_peers, is_playing) = (self.settings.host.is_none(), self.client.is_playing());
        let has_been_in = !self.client.log.roster().seats.is_empty();
        Err(match ending {
            Ending::Refused { player, mismatch } => SessionError::Refused { player, mismatch },
            Ending::Denied(reason) => SessionError::CannotJoin { reason },
            Ending::Lacks { player, .. } if has_been_in => SessionError::Disconnected { player },
            Ending::Lacks { .. } => SessionError::cannot_join(OVER),
            Ending::Superseded => SessionError::Removed,
            Ending::Removed if self.host.is_some() || (is_among_peers && is_playing) => {
                SessionError::Removed
            }
            Ending::NoAnswer | Ending::Silent | Ending::Left if !is_among_peers && has_been_in => {
                SessionError::HostLost
            }
            Ending::NoAnswer if !is_among_peers => SessionError::NoAnswer { player: None },
            _ if is_among_peers && is_playing => return self.elect(),
            Ending::Left if has_been_in && self.candidates().is_empty() => self.lack_host(),
            Ending::NoAnswer if has_been_in => self.lack_host(),
            Ending::NoAnswer => SessionError::cannot_join(
                "its host does not answer; give the address of every player with `remote_player`, and \
                 check that the `match_id` is theirs",
            ),
            _ => {
                self.client.leave_match(app)?;
                if has_been_in && self.introduction.purpose != Purpose::Watch {
                    self.introduction.purpose = Purpose::Return;
                    self.introduction.players.clone_from(&self.client.local.players);
                }
                self.find_host();
                return Ok(());
            }
        })
    }

    /// Among peers: the machine of the last host that has sent this one the log.
    pub(super) fn last_host(&self) -> Option<MachineId> {
        self.election.as_ref().map_or(&self.client.welcome, |election| &election.welcome).host
    }

    /// The error when nobody has taken the place of the last host.
    fn lack_host(&self) -> SessionError {
        let player = self.last_host().and_then(|host| self.client.log.roster().first_at(host));
        SessionError::Disconnected { player: player.unwrap_or(0) }
    }

    /// A player of each machine that could take over, in order. None can if too few players remain.
    fn candidates(&self) -> Vec<u8> {
        let Client { log, welcome, .. } = &self.client;
        let others =
            log.roster().seats.iter().filter(|(machine, _)| Some(*machine) != welcome.host);
        let is_enough =
            others.clone().flat_map(|seat| &seat.1).count() >= welcome.min_players.into();
        others.filter_map(|seat| seat.1.first().copied()).filter(|_| is_enough).collect()
    }

    /// Turns to the next candidate.
    fn elect(&mut self) -> Outcome {
        self.client.lose_host();
        if self.election.is_none() {
            let first = self.candidates().into_iter().take(MAX_CANDIDATES).rev();
            let candidates = first.filter_map(|it| self.settings.players.of(it)).cloned().collect();
            let mut lost = std::mem::take(&mut self.connection);
            (self.client.stage, lost.link) = (Stage::Orphaned, None);
            let own = &mut self.introduction;
            (own.purpose, own.tick, own.previous) =
                (Purpose::Follow, self.client.log.closed, lost.host);
            self.election =
                Some(Election { welcome: self.client.welcome.clone(), candidates, lost });
        }
        let candidate = self.election.as_mut().and_then(|election| election.candidates.pop());
        self.turn_to(vec![candidate.ok_or_else(|| self.lack_host())?]);
        if let (Some(host), Some(election)) = (&mut self.host, &self.election) {
            host.succeed(self.client.log.clone(), &election.welcome, self.has_heard_goodbye);
        }
        Ok(())
    }
}
