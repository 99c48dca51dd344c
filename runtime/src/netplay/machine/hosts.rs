//! Which host a machine follows: the first, and another if that one is lost.
//!
//! Among peers the first host is at the machine of the lowest player. When it is lost, each machine
//! turns to the *candidate* that has been in the match longest, and to the next if that does not answer.
//! A candidate that enough machines come to takes over (`host/quorum.rs`). A machine never returns to a
//! host that it has given up, so it cannot count on both sides of a split.

use std::time::Duration;

use super::Machine;
use super::connection::Connection;
use crate::app::App;
use crate::netplay::client::Stage;
use crate::netplay::host::{Electorate, HostLimits, MatchHost, Seating, Succession};
use crate::netplay::link::Key;
use crate::netplay::protocol::{
    Denial, Ending, GRACE, Hello, HostId, Introduction, MachineId, Purpose, Reply, Request,
};
use crate::netplay::settings::Settings;
use crate::netplay::transport::socket::Peer;
use crate::netplay::{Mismatch, SessionError};

/// The most candidates that a machine tries.
const MAX_CANDIDATES: usize = 3;
const ANNOUNCEMENT_INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct Election {
    pub(super) succession: Succession,
    /// Those that have not been tried, the first last.
    candidates: Vec<MachineId>,
    /// It has no link any more. It asks the lost host whether that has gone on without this machine.
    pub(super) lost: Connection,
}

/// How a connection has failed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    NoAnswer,
    Silence,
    /// The host has dropped this machine.
    Dropped,
    /// The host has ended.
    Left,
}

/// The connection that a machine begins with, and the host that it runs, if it is the first.
pub(super) fn first(
    settings: &Settings,
    key: Key,
    own: &Introduction,
) -> (Connection, Option<MatchHost>) {
    let lowest = settings.players.first().map(|(_, peer)| peer.clone());
    let (asked, request, seating) = match (own.purpose, settings.host.clone()) {
        (Purpose::Referee(_), _) => (vec![Peer::local()], Request::Connect, Seating::Dedicated),
        (_, Some(host)) => (vec![host], Request::Connect, Seating::Dedicated),
        (Purpose::Found(_), None) => (Vec::from_iter(lowest), Request::Found, settings.seating()),
        (_, None) => (settings.addresses(), Request::Connect, settings.seating()),
    };
    let is_here = asked.iter().any(Peer::is_local);
    let host = is_here.then(|| MatchHost::new(key, HostLimits::default(), seating, Some(own)));
    (Connection::new(key, asked, request), host)
}

impl Machine {
    /// Whether it waits for a match among peers to start.
    pub(crate) fn is_founding(&self) -> bool {
        self.settings.host.is_none()
            && matches!(self.introduction.purpose, Purpose::Found(_))
            && !self.client.has_started
            && self.client.stage == Stage::Outside
    }

    /// Two machines that each take themselves for the host would otherwise never speak.
    pub(super) fn announce(&mut self) {
        if self.host.is_some() && self.is_founding() && self.age >= self.next_announcement {
            self.next_announcement = self.age + ANNOUNCEMENT_INTERVAL;
            let packet = Request::Announce.packet(self.key, self.connection.token);
            self.settings.addresses().iter().for_each(|peer| self.network.send(peer, &packet));
        }
    }

    /// Takes a hello. Returns whether it is one that concerns this session.
    pub(super) fn hear(&mut self, from: &Peer, content: &[u8]) -> bool {
        let is_founder = self.is_founding() && self.settings.player_at(from).is_some();
        let is_first_host = self.settings.players.first().is_some_and(|(_, peer)| peer == from);
        let (token, reply) = match Hello::decode(content) {
            None => return false,
            Some(Hello::Reply(token, reply)) => {
                let lost = self.election.as_mut().map(|election| &mut election.lost);
                return self.connection.hear(from, token, reply)
                    || lost.is_some_and(|lost| lost.hear(from, token, reply));
            }
            Some(Hello::Foreign(token)) => (token, Some(Reply::Refused(Mismatch::Version))),
            Some(Hello::Request(token, request)) => {
                let disputed = Some(Reply::Refused(Mismatch::Players));
                let reply = match (request, &mut self.host) {
                    (Request::Announce, _) if is_founder && !is_first_host => disputed,
                    (Request::Found, None) if is_founder => disputed,
                    (_, Some(host)) => host.greet(from, token, request),
                    (Request::Continue(_), None) => Some(Reply::Left),
                    (Request::Forward, None)
                        if self.client.is_playing() && self.settings.host.is_none() =>
                    {
                        self.network.forward(from);
                        None
                    }
                    (_, None) => None,
                };
                (token, reply)
            }
        };
        if let Some(reply) = reply {
            self.network.send(from, &reply.packet(self.key, token));
            if is_founder && matches!(reply, Reply::Refused(_)) {
                self.connection.last_word.get_or_insert((from.clone(), reply));
            }
        }
        true
    }

    /// Ends the session, or looks for a host again, if the host has said its last or is not heard.
    pub(super) fn mind_host(
        &mut self,
        app: &mut App,
        ending: Option<Ending>,
    ) -> Result<(), SessionError> {
        self.election.take_if(|_| self.client.host.is_some());
        let theirs = self.connection.linked.as_ref().and_then(|it| it.awaits_introduction);
        if self.election.is_some()
            && theirs.is_some_and(|it| it < self.client.simulation.log.start())
        {
            // This machine no longer has the ticks that the candidate lacks.
            return self.try_next_candidate();
        }
        if self.is_founding() && self.age > self.settings.start_timeout {
            let remote = self.settings.players.iter().filter(|(_, peer)| !peer.is_local());
            let player = remote.map(|it| it.0).find(|it| !self.client.present.contains(it));
            return Err(SessionError::NoAnswer { player });
        }
        if self.introduction.purpose == Purpose::Watch
            && self.connection.request == Request::Connect
            && self.connection.waited > GRACE
        {
            self.connection.request = Request::Forward;
        }
        let loss = match ending {
            Some(Ending::Removed) => Some(Loss::Dropped),
            Some(Ending::Superseded) => return Err(SessionError::Removed),
            Some(Ending::Desync) => Some(Loss::Left),
            Some(Ending::Refused { player, mismatch }) => {
                return Err(SessionError::Refused { player, mismatch });
            }
            Some(Ending::Lost { player }) if self.client.simulation.roster.0.is_empty() => {
                return Err(if self.is_founding() {
                    SessionError::Disconnected { player }
                } else {
                    Denial::Over.into()
                });
            }
            Some(Ending::Lost { player }) => return Err(SessionError::Disconnected { player }),
            Some(Ending::Denied(denial)) => return Err(denial.into()),
            None => self.loss()?,
        };
        loss.map_or(Ok(()), |loss| self.recover(app, loss))
    }

    fn loss(&mut self) -> Result<Option<Loss>, SessionError> {
        let limit = self.introduction.rules.silence_limit();
        let patience = match &self.election {
            Some(election) if matches!(election.lost.last_word, Some((_, Reply::Dropped))) => {
                return Err(SessionError::Removed);
            }
            Some(_) => limit.saturating_add(GRACE),
            None if self.settings.host.is_some() || self.is_founding() => {
                self.settings.start_timeout
            }
            // The match may be about to notice that it has lost its host.
            None => limit.saturating_mul(2).saturating_add(GRACE),
        };
        Ok(match self.connection.last_word.take() {
            Some((peer, Reply::Refused(mismatch))) => {
                let player = self.settings.player_at(&peer).unwrap_or(0);
                return Err(SessionError::Refused { player, mismatch });
            }
            Some((_, Reply::Full)) => return Err(Denial::TooManyMachines.into()),
            Some((_, Reply::Dropped)) => Some(Loss::Dropped),
            Some(_) => Some(Loss::Left),
            None if self.connection.silence() > Some(limit) => Some(Loss::Silence),
            None => (self.connection.waited > patience).then_some(Loss::NoAnswer),
        })
    }

    fn recover(&mut self, app: &mut App, loss: Loss) -> Result<(), SessionError> {
        if let Stage::Differing { tick, player } = self.client.stage {
            let report = self.client.explainer.report.clone().map(Box::new);
            return Err(SessionError::Desync { player, tick, report });
        }
        let has_been_in = !self.client.simulation.roster.0.is_empty();
        match (loss, self.settings.host.is_some()) {
            (Loss::NoAnswer, true) if !has_been_in => Err(SessionError::NoAnswer { player: None }),
            (Loss::NoAnswer | Loss::Silence | Loss::Left, true) if has_been_in => {
                Err(SessionError::HostLost)
            }
            (Loss::Dropped, false) if self.client.is_playing() || self.host.is_some() => {
                Err(SessionError::Removed)
            }
            _ if self.election.is_some() => self.try_next_candidate(),
            (_, false) if self.client.is_playing() => self.begin_election(loss),
            (Loss::NoAnswer, false) if has_been_in => {
                let players = self.client.simulation.log.roster().0.first();
                let player = players.and_then(|(_, players)| players.first()).copied().unwrap_or(0);
                Err(SessionError::Disconnected { player })
            }
            (Loss::NoAnswer, false) => Err(SessionError::cannot_join(
                "its host does not answer; give the address of every player with `remote_player`, and \
                 check that the `match_id` is theirs",
            )),
            _ => {
                self.client.leave_match(app)?;
                if has_been_in && self.introduction.purpose != Purpose::Watch {
                    self.introduction.purpose = Purpose::Return;
                    self.introduction.players.clone_from(&self.client.local.players);
                }
                (self.connection, _) = first(&self.settings, self.key, &self.introduction);
                Ok(())
            }
        }
    }

    fn begin_election(&mut self, cause: Loss) -> Result<(), SessionError> {
        let (Some(linked), Some(machine), Some(welcome)) =
            (self.connection.linked.take(), self.client.host, self.client.welcome.clone())
        else {
            return Err(SessionError::HostLost);
        };
        self.client.stage = Stage::Orphaned;
        let (log, lost) = (&self.client.simulation.log, HostId::of(linked.id));
        let mut electorate = Electorate::new(log.roster().machines().collect(), machine);
        if cause == Loss::Left {
            electorate.excuse(machine);
        }
        let others = log.roster().0.iter().filter(|seat| seat.0 != machine);
        let remaining: usize = others.clone().map(|(_, players)| players.len()).sum();
        let is_enough = remaining >= self.introduction.rules.min_players.into();
        let mut candidates: Vec<_> = others.map(|seat| seat.0).filter(|_| is_enough).collect();
        candidates.truncate(MAX_CANDIDATES);
        candidates.reverse();

        let (founder, first_tick) = (welcome.founder, welcome.first_tick);
        let succession = Succession { lost, founder, first_tick, machine, electorate };
        self.introduction.purpose =
            Purpose::Follow { machine: welcome.machine, lost, closed: log.closed() };
        let idle = Connection::new(self.key, Vec::new(), Request::Connect);
        let lost = std::mem::replace(&mut self.connection, idle);
        self.election = Some(Election { succession, candidates, lost });
        self.try_next_candidate()
    }

    fn try_next_candidate(&mut self) -> Result<(), SessionError> {
        let Some(Election { succession, candidates, .. }) = &mut self.election else {
            return Ok(());
        };
        self.client.lose_host();
        let log = &self.client.simulation.log;
        let first_player = |machine| log.roster().players_at(machine).first().copied();
        let address_of = |machine| {
            let listed =
                self.settings.players.iter().find(|it| Some(it.0) == first_player(machine));
            listed.map(|(_, peer)| peer.clone())
        };
        let Some(peer) = std::iter::from_fn(|| candidates.pop()).find_map(address_of) else {
            let player = first_player(succession.machine).unwrap_or(0);
            return Err(SessionError::Disconnected { player });
        };
        self.host = peer.is_local().then(|| {
            let (seating, own) = (self.settings.seating(), Some(&self.introduction));
            let host = MatchHost::new(self.key, HostLimits::default(), seating, own);
            host.succeeding(succession.clone(), log.clone())
        });
        self.connection = Connection::new(self.key, vec![peer], Request::Connect);
        Ok(())
    }
}
