//! What the builder has been told, and the checks of it.

use std::time::Duration;

use super::wire::{Latency, MAX_INPUT_DELAY, MAX_PREDICTION};

#[derive(Debug)]
pub(super) struct Settings<Addr> {
    /// Each player's number, and their address if they are remote. Sorted by number.
    pub(super) players: Vec<(u8, Option<Addr>)>,
    pub(super) latency: Latency,
    pub(super) timeout: Duration,
    pub(super) version: String,
}

impl<Addr> Default for Settings<Addr> {
    fn default() -> Self {
        Self {
            players: Vec::new(),
            latency: Latency { input_delay: 2, max_prediction: 8 },
            timeout: Duration::from_secs(5),
            version: String::new(),
        }
    }
}

impl<Addr: Clone + Eq> Settings<Addr> {
    pub(super) fn add_player(&mut self, player: u8, address: Option<Addr>) {
        self.players.push((player, address));
        self.players.sort_by_key(|(player, _)| *player);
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

    pub(super) fn check(&self) -> Result<(), String> {
        let numbers: Vec<_> = self.players.iter().map(|(player, _)| usize::from(*player)).collect();
        if !numbers.iter().copied().eq(0..numbers.len()) {
            return Err(format!("the players are {numbers:?}; number them from 0, each once"));
        }
        if self.players.iter().all(|(_, address)| address.is_some()) {
            return Err("no player is at this machine; add one with `local_player`".to_owned());
        }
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
