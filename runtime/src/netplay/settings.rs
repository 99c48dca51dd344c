//! What the builder has been told, and the checks of it.

use std::time::Duration;

use super::orders::OrderTypes;
use super::wire::{INTERRUPTION, Latency, MAX_INPUT_DELAY, MAX_PREDICTION};

#[derive(Debug)]
pub(super) struct Settings<Addr> {
    /// Each player's number, and their address if they are remote. Sorted by number.
    pub(super) players: Vec<(u8, Option<Addr>)>,
    pub(super) latency: Latency,
    pub(super) timeout: Duration,
    pub(super) version: String,
    pub(super) orders: OrderTypes,
    pub(super) match_id: u64,
    /// The players who may join from any address.
    pub(super) open: Vec<u8>,
    pub(super) max_spectators: usize,
    pub(super) min_players: Option<u8>,
}

impl<Addr> Default for Settings<Addr> {
    fn default() -> Self {
        Self {
            players: Vec::new(),
            latency: Latency { input_delay: 2, max_prediction: 8 },
            timeout: Duration::from_secs(5),
            version: String::new(),
            orders: OrderTypes::default(),
            match_id: 0,
            open: Vec::new(),
            max_spectators: 0,
            min_players: None,
        }
    }
}

impl<Addr> Settings<Addr> {
    /// How long a machine may be silent in all.
    pub(super) fn silence_limit(&self) -> Duration {
        INTERRUPTION.saturating_add(self.timeout)
    }

    /// The fewest players who play on when another leaves.
    pub(super) fn min_players(&self) -> usize {
        self.min_players.map_or(self.players.len().min(2), usize::from)
    }

    /// One more than the highest number of a player whom the settings name.
    pub(super) fn player_limit(&self) -> usize {
        let named = self.players.iter().map(|(player, _)| player).chain(&self.open);
        named.max().map_or(0, |&player| usize::from(player) + 1)
    }
}

impl<Addr: Clone + Eq> Settings<Addr> {
    pub(super) fn add_player(&mut self, player: u8, address: Option<Addr>) {
        self.players.push((player, address));
        self.players.sort_by_key(|(player, _)| *player);
    }

    /// The players at an address, or at this machine.
    pub(super) fn players_at(&self, machine: Option<&Addr>) -> Vec<u8> {
        let there = self.players.iter().filter(|(_, address)| address.as_ref() == machine);
        there.map(|(player, _)| *player).collect()
    }

    /// The address of each other machine, once.
    pub(super) fn addresses(&self) -> Vec<Addr> {
        let mut addresses = Vec::new();
        for address in self.players.iter().filter_map(|(_, address)| address.as_ref()) {
            if !addresses.contains(address) {
                addresses.push(address.clone());
            }
        }
        addresses
    }

    /// For a match over a GGRS socket.
    pub(super) fn check_start(&self) -> Result<(), String> {
        let needing_transport = [
            ("orders", !self.orders.is_empty()),
            ("match_id", self.match_id != 0),
            ("open_player", !self.open.is_empty()),
            ("max_spectators", self.max_spectators > 0),
            ("min_players", self.min_players.is_some()),
        ];
        match needing_transport.into_iter().find(|(_, is_set)| *is_set) {
            Some((name, _)) => {
                Err(format!("`{name}` needs a `Transport`; call `connect` in place of `start`"))
            }
            None => self.check_connect(),
        }
    }

    /// For a machine that plays from the first tick.
    pub(super) fn check_connect(&self) -> Result<(), String> {
        let numbers = self.numbers();
        if !numbers.iter().copied().eq(0..numbers.len()) {
            return Err(format!("the players are {numbers:?}; number them from 0, each once"));
        }
        self.check_has_local_player()?;
        self.check_limits()
    }

    pub(super) fn check_join(&self) -> Result<(), String> {
        self.check_has_local_player()?;
        self.check_latecomer()
    }

    pub(super) fn check_spectate(&self) -> Result<(), String> {
        if !self.players_at(None).is_empty() {
            return Err("a spectator has no `local_player`; to play, call `join`".to_owned());
        }
        self.check_latecomer()
    }

    fn numbers(&self) -> Vec<usize> {
        self.players.iter().map(|(player, _)| usize::from(*player)).collect()
    }

    fn check_has_local_player(&self) -> Result<(), String> {
        if self.players_at(None).is_empty() {
            return Err("no player is at this machine; add one with `local_player`".to_owned());
        }
        Ok(())
    }

    /// A running match may have gaps in its numbers.
    fn check_latecomer(&self) -> Result<(), String> {
        let numbers = self.numbers();
        if !numbers.is_sorted_by(|a, b| a < b) {
            return Err(format!("the players are {numbers:?}; name each once"));
        }
        if self.addresses().is_empty() {
            return Err(
                "there is no machine to ask; name the match's players with `remote_player`"
                    .to_owned(),
            );
        }
        self.check_limits()
    }

    fn check_limits(&self) -> Result<(), String> {
        self.orders.check()?;
        if (self.latency.input_delay, self.latency.max_prediction) == (0, 0) {
            return Err("lockstep would wait for ever without an `input_delay`; use enough \
                        ticks to cover the latency"
                .to_owned());
        }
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
