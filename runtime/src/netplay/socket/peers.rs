//! Who plays, which handshake each has sent, and how long they have been silent.

use std::time::Duration;

use crate::netplay::wire::Handshake;
use crate::netplay::{SessionError, SessionEvent};

pub(super) struct Peers {
    /// By player number.
    players: Vec<Player>,
    handshake: Handshake,
    timeout: Duration,
}

struct Player {
    is_local: bool,
    handshake: Option<Handshake>,
    interrupted_for: Option<Duration>,
}

impl Peers {
    pub(super) fn new(
        are_local: impl Iterator<Item = bool>,
        handshake: Handshake,
        timeout: Duration,
    ) -> Self {
        let player = |is_local| Player { is_local, handshake: None, interrupted_for: None };
        Self { players: are_local.map(player).collect(), handshake, timeout }
    }

    pub(super) fn len(&self) -> usize {
        self.players.len()
    }

    fn numbered(&self) -> impl Iterator<Item = (u8, &Player)> {
        (0..=u8::MAX).zip(&self.players)
    }

    pub(super) fn local(&self) -> impl Iterator<Item = u8> {
        self.numbered().filter(|(_, player)| player.is_local).map(|(number, _)| number)
    }

    pub(super) fn handshake_of(&self, player: u8) -> Handshake {
        self.handshake.for_player(player)
    }

    pub(super) fn record_handshakes(&mut self, sent: impl Iterator<Item = Option<Handshake>>) {
        for (player, handshake) in self.players.iter_mut().zip(sent) {
            player.handshake = player.handshake.or(handshake);
        }
    }

    pub(super) fn check_handshakes(&self) -> Result<(), SessionError> {
        self.numbered().try_for_each(|(number, player)| {
            let mismatch = self.handshake_of(number).mismatch(player.handshake);
            mismatch
                .map_or(Ok(()), |mismatch| Err(SessionError::Refused { player: number, mismatch }))
        })
    }

    /// Starts or stops a player's timeout, if the event calls for that.
    pub(super) fn observe(&mut self, event: SessionEvent) {
        if let SessionEvent::Interrupted { player } | SessionEvent::Resumed { player } = event {
            let is_silent = matches!(event, SessionEvent::Interrupted { .. });
            self.players[usize::from(player)].interrupted_for = is_silent.then_some(Duration::ZERO);
        }
    }

    pub(super) fn advance_timers(&mut self, time: Duration) {
        for silence in self.players.iter_mut().flat_map(|player| &mut player.interrupted_for) {
            *silence = silence.saturating_add(time);
        }
    }

    pub(super) fn check_timeouts(&self) -> Result<(), SessionError> {
        let gone = self.numbered().find(|(_, player)| player.interrupted_for >= Some(self.timeout));
        gone.map_or(Ok(()), |(player, _)| Err(SessionError::Disconnected { player }))
    }
}
