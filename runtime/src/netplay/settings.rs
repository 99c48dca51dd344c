//! What the builder has been told, and the checks of it.

use std::time::Duration;

use super::Ticket;
use super::orders::OrderTypes;
use super::protocol::{Purpose, Rules};
use super::transport::socket::Peer;

const MAX_INPUT_DELAY: u32 = 16;
const MAX_PREDICTION: u32 = 32;

/// The two settings that hide latency, in ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Latency {
    pub(super) input_delay: u32,
    pub(super) max_prediction: u32,
}

impl Default for Latency {
    fn default() -> Self {
        Self { input_delay: 2, max_prediction: 8 }
    }
}

/// Each player's number and address, sorted by number.
#[derive(Clone, Debug, Default)]
pub(super) struct Addresses(pub(super) Vec<(u8, Peer)>);

impl Addresses {
    pub(super) fn add(&mut self, player: u8, address: Peer) {
        self.0.insert(self.0.partition_point(|it| it.0 < player), (player, address));
    }

    pub(super) fn players_at(&self, address: &Peer) -> Vec<u8> {
        self.0.iter().filter(|(_, peer)| peer == address).map(|(player, _)| *player).collect()
    }

    pub(super) fn of(&self, player: u8) -> Option<&Peer> {
        self.0.iter().find(|it| it.0 == player).map(|(_, peer)| peer)
    }

    /// The address of each other machine, once.
    pub(super) fn others(&self) -> Vec<Peer> {
        let remote = self.0.iter().filter(|(_, peer)| !peer.is_local());
        remote.filter(|it| self.players_at(&it.1)[0] == it.0).map(|it| it.1.clone()).collect()
    }
}

#[derive(Debug, Default)]
pub(super) struct Settings {
    pub(super) players: Addresses,
    /// The dedicated host, if the match has one. For a referee it is `Local`.
    pub(super) host: Option<Peer>,
    pub(super) ticket: Ticket,
    pub(super) latency: Latency,
    pub(super) version: String,
    pub(super) orders: OrderTypes,
    pub(super) rules: Rules,
    /// The defaults of these depend on where the host is, so `rules` gets them last.
    pub(super) founders: Option<u8>,
    pub(super) min_players: Option<u8>,
    pub(super) timeout: Option<Duration>,
    pub(super) start_timeout: Option<Duration>,
}

impl Settings {
    /// A dedicated host holds nobody up and cannot split, so it is more patient, and lets one play alone.
    pub(super) fn rules(&self) -> Rules {
        let (founders, min_players, timeout) = match (&self.host, self.players.0.len()) {
            (None, listed) => (listed, if listed > 1 { 2 } else { 1 }, 5),
            (Some(_), _) => (self.founders.unwrap_or(2).into(), 1, 30),
        };
        let timeout = self.timeout.unwrap_or(Duration::from_secs(timeout));
        let min_players = self.min_players.unwrap_or(min_players);
        Rules { founders, min_players, timeout, ..self.rules.clone() }
    }

    /// Peers have found each other beforehand. At a dedicated host, friends may yet have to be invited.
    pub(super) fn start_timeout(&self) -> Duration {
        self.start_timeout.unwrap_or(Duration::from_mins(if self.host.is_some() { 10 } else { 1 }))
    }

    pub(super) fn check(&self, purpose: Purpose) -> Result<(), String> {
        let numbers: Vec<_> = self.players.0.iter().map(|it| usize::from(it.0)).collect();
        let has_local = !self.players.players_at(&Peer::Local).is_empty();
        let (has_remote, is_among_peers) = (!self.players.others().is_empty(), self.host.is_none());
        let Latency { input_delay, max_prediction } = self.latency;
        let text = match purpose {
            // A running match may have gaps in its numbers.
            Purpose::Found if is_among_peers && !numbers.iter().copied().eq(0..numbers.len()) => {
                &format!("the players are {numbers:?}; number them from 0, each once")
            }
            _ if !numbers.is_sorted_by(|a, b| a < b) => {
                &format!("the players are {numbers:?}; name each once")
            }
            _ if input_delay > MAX_INPUT_DELAY => {
                &format!("`input_delay` is {input_delay}; use at most {MAX_INPUT_DELAY}")
            }
            _ if max_prediction > MAX_PREDICTION => {
                &format!("`max_prediction` is {max_prediction}; use at most {MAX_PREDICTION}")
            }
            Purpose::Watch if has_local => {
                "a spectator has no `local_player`; to play, call `join`"
            }
            Purpose::Referee if has_local || self.host != Some(Peer::Local) => {
                "a referee is the host, and has no player; remove `local_player` and `host`"
            }
            _ if !is_among_peers && has_remote => {
                "a dedicated host needs no player's address; remove \
                 `remote_player`, and say how many start the match with `players`"
            }
            _ if is_among_peers && self.founders.is_some() => {
                "`players` is for a dedicated host; name \
                 that with `host`, or else name each player with `local_player` or `remote_player`"
            }
            _ if self.founders == Some(0) => "`players` is 0; a match needs at least 1 to start",
            Purpose::Found | Purpose::Join if is_among_peers && !has_local => {
                "no player is at this machine; add one with `local_player`"
            }
            Purpose::Join | Purpose::Watch if is_among_peers && !has_remote => {
                "there is no machine to ask; name the match's players with `remote_player`"
            }
            _ => return self.orders.check(),
        };
        Err(text.to_owned())
    }
}
