//! What the builder has been told, and the checks of it.

use std::time::Duration;

use super::Ticket;
use super::host::Seating;
use super::link::Key;
use super::orders::OrderTypes;
use super::protocol::Rules;
use super::transport::socket::Peer;

const MAX_INPUT_DELAY: u32 = 16;
const MAX_PREDICTION: u32 = 32;

/// The two settings that hide latency, in ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Latency {
    pub(super) input_delay: u32,
    pub(super) max_prediction: u32,
}

/// What a machine comes to a match for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// To play from the start or, through a dedicated host, from whenever it comes.
    Player,
    Joiner,
    Spectator,
    Referee,
}

#[derive(Debug)]
pub(super) struct Settings {
    /// Each player's number and address, sorted by number.
    pub(super) players: Vec<(u8, Peer)>,
    /// The dedicated host, if the match has one.
    pub(super) host: Option<Peer>,
    /// How many players start the match, if the builder does not list them.
    pub(super) founders: Option<u8>,
    pub(super) ticket: Ticket,
    pub(super) latency: Latency,
    pub(super) timeout: Option<Duration>,
    pub(super) start_timeout: Duration,
    pub(super) version: String,
    pub(super) orders: OrderTypes,
    pub(super) match_id: u64,
    /// The players who may join from any address.
    pub(super) open: Vec<u8>,
    pub(super) max_spectators: usize,
    pub(super) min_players: Option<u8>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            players: Vec::new(),
            host: None,
            founders: None,
            ticket: Ticket::random(),
            latency: Latency { input_delay: 2, max_prediction: 8 },
            timeout: None,
            start_timeout: Duration::from_mins(1),
            version: String::new(),
            orders: OrderTypes::default(),
            match_id: 0,
            open: Vec::new(),
            max_spectators: 0,
            min_players: None,
        }
    }
}

impl Settings {
    pub(super) fn add_player(&mut self, player: u8, address: Peer) {
        self.players.push((player, address));
        self.players.sort_by_key(|(player, _)| *player);
    }

    pub(super) fn local_players(&self) -> Vec<u8> {
        self.players.iter().filter(|(_, peer)| peer.is_local()).map(|(player, _)| *player).collect()
    }

    /// The first player at another machine's address.
    pub(super) fn player_at(&self, address: &Peer) -> Option<u8> {
        self.players.iter().find(|(_, peer)| peer == address && !peer.is_local()).map(|it| it.0)
    }

    /// The address of each other machine, once.
    pub(super) fn addresses(&self) -> Vec<Peer> {
        let first_there =
            self.players.iter().filter(|(it, peer)| self.player_at(peer) == Some(*it));
        first_there.map(|(_, peer)| peer.clone()).collect()
    }

    pub(super) fn seating(&self) -> Seating {
        Seating::Listed(self.players.clone())
    }

    fn is_among_peers(&self, role: Role) -> bool {
        self.host.is_none() && role != Role::Referee
    }

    /// The key of hellos.
    pub(super) fn key(&self, role: Role) -> Key {
        if self.is_among_peers(role) {
            Key::of_match(self.match_id)
        } else {
            Key::of_dedicated_host()
        }
    }

    /// A dedicated host holds nobody up and cannot split, so it is more patient, and lets one play alone.
    pub(super) fn rules(&self, role: Role) -> Rules {
        let listed = u16::try_from(self.players.len()).unwrap_or(u16::MAX);
        let (founders, min_players, timeout) = if self.is_among_peers(role) {
            (listed, if listed > 1 { 2 } else { 1 }, 5)
        } else {
            (self.founders.unwrap_or(2).into(), 1, 30)
        };
        let mut open = self.open.clone();
        open.sort_unstable();
        open.dedup();
        Rules {
            match_id: self.match_id,
            founders,
            open,
            min_players: self.min_players.unwrap_or(min_players),
            max_spectators: self.max_spectators,
            timeout: self.timeout.unwrap_or(Duration::from_secs(timeout)),
        }
    }

    pub(super) fn check(&self, role: Role) -> Result<(), String> {
        let numbers: Vec<_> = self.players.iter().map(|(player, _)| usize::from(*player)).collect();
        let (is_among_peers, has_local) =
            (self.is_among_peers(role), !self.local_players().is_empty());
        let has_remote = !self.addresses().is_empty();
        // A running match may have gaps in its numbers.
        if is_among_peers && role == Role::Player && !numbers.iter().copied().eq(0..numbers.len()) {
            return Err(format!("the players are {numbers:?}; number them from 0, each once"));
        } else if !numbers.is_sorted_by(|a, b| a < b) {
            return Err(format!("the players are {numbers:?}; name each once"));
        }
        let mistake = match role {
            Role::Spectator if has_local => {
                "a spectator has no `local_player`; to play, call `join`"
            }
            Role::Referee if has_local || self.host.is_some() => {
                "a referee is the host, and has no player; remove `local_player` and `host`"
            }
            _ if !is_among_peers && has_remote => {
                "a dedicated host needs no player's address; remove `remote_player`, and say how many \
                 start the match with `players`"
            }
            _ if is_among_peers && self.founders.is_some() => {
                "`players` is for a dedicated host; name that with `host`, or else name each player \
                 with `local_player` or `remote_player`"
            }
            _ if self.founders == Some(0) => "`players` is 0; a match needs at least 1 to start",
            Role::Player | Role::Joiner if is_among_peers && !has_local => {
                "no player is at this machine; add one with `local_player`"
            }
            Role::Joiner | Role::Spectator if is_among_peers && !has_remote => {
                "there is no machine to ask; name the match's players with `remote_player`"
            }
            _ => return self.check_limits(),
        };
        Err(mistake.to_owned())
    }

    fn check_limits(&self) -> Result<(), String> {
        self.orders.check()?;
        let limits = [
            ("input_delay", self.latency.input_delay, MAX_INPUT_DELAY),
            ("max_prediction", self.latency.max_prediction, MAX_PREDICTION),
        ];
        match limits.into_iter().find(|(_, ticks, most)| ticks > most) {
            Some((name, ticks, most)) => Err(format!("`{name}` is {ticks}; use at most {most}")),
            None => Ok(()),
        }
    }
}
