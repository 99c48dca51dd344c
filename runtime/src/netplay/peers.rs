//! Who plays, what they greeted us with, and how long they have been silent.
//!
//! The timeout is kept here because GGRS 0.13 can panic once it drops a player: it then rolls back
//! to the first input that it lacks, which may be the present frame, or one out of its window.

use std::time::Duration;

use super::SessionError;
use super::wire::Greeting;

pub(super) struct Peers {
    /// By player number.
    players: Vec<Player>,
    greeting: Greeting,
    timeout: Duration,
}

struct Player {
    is_local: bool,
    greeting: Option<Greeting>,
    interrupted_for: Option<Duration>,
}

impl Peers {
    pub(super) fn new(
        are_local: impl Iterator<Item = bool>,
        greeting: Greeting,
        timeout: Duration,
    ) -> Self {
        let player = |is_local| Player { is_local, greeting: None, interrupted_for: None };
        Self { players: are_local.map(player).collect(), greeting, timeout }
    }

    fn numbered(&self) -> impl Iterator<Item = (u8, &Player)> {
        (0..=u8::MAX).zip(&self.players)
    }

    pub(super) fn local(&self) -> impl Iterator<Item = u8> {
        self.numbered().filter(|(_, player)| player.is_local).map(|(number, _)| number)
    }

    pub(super) fn greeting_by(&self, player: u8) -> Greeting {
        self.greeting.by(player)
    }

    pub(super) fn hear(&mut self, greetings: impl Iterator<Item = Option<Greeting>>) {
        for (player, greeting) in self.players.iter_mut().zip(greetings) {
            player.greeting = player.greeting.or(greeting);
        }
    }

    pub(super) fn check_greetings(&self) -> Result<(), SessionError> {
        self.numbered().try_for_each(|(number, player)| {
            let mismatch = self.greeting_by(number).mismatch(player.greeting);
            mismatch
                .map_or(Ok(()), |mismatch| Err(SessionError::Refused { player: number, mismatch }))
        })
    }

    pub(super) fn set_interrupted(&mut self, player: u8, interrupted: bool) {
        self.players[usize::from(player)].interrupted_for = interrupted.then_some(Duration::ZERO);
    }

    pub(super) fn pass(&mut self, time: Duration) {
        for silence in self.players.iter_mut().filter_map(|player| player.interrupted_for.as_mut())
        {
            *silence = silence.saturating_add(time);
        }
    }

    pub(super) fn check_timeouts(&self) -> Result<(), SessionError> {
        let gone = self.numbered().find(|(_, player)| player.interrupted_for >= Some(self.timeout));
        gone.map_or(Ok(()), |(player, _)| Err(SessionError::Disconnected { player }))
    }
}
