//! What a machine tells a host about itself, and how two machines' games are compared.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::hello::HostId;
use super::log::MachineId;
use super::{INTERRUPTION, MAX_TICK};
use crate::netplay::{Mismatch, Ticket};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Introduction {
    pub(crate) purpose: Purpose,
    /// In order. A dedicated host chooses one for a player's machine that names none.
    pub(crate) players: Vec<u8>,
    pub(crate) ticket: Ticket,
    pub(crate) build: Build,
    pub(crate) rules: Rules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    /// To play from this state. A dedicated host whose match has started takes it as `Join`.
    Found(Start),
    Join,
    /// As `Join`, for a session that comes back by itself. It gives way to a later one with its ticket.
    Return,
    Watch,
    /// To run the match from this state beside the host, with no player.
    Referee(Start),
    /// To go on under a new host. The sender had this id, and the log of `lost` up to `closed`.
    Follow {
        machine: MachineId,
        lost: HostId,
        closed: u64,
    },
}

impl Introduction {
    /// A player to name its machine by.
    pub(crate) fn first_player(&self) -> u8 {
        self.players.first().copied().unwrap_or(0)
    }

    /// Whether an honest machine could have sent it.
    pub(crate) fn is_valid(&self) -> bool {
        let tick = match self.purpose {
            Purpose::Follow { closed, .. } => closed,
            purpose => purpose.start().map_or(0, |start| start.tick),
        };
        let is_ordered = |players: &[u8]| players.is_sorted_by(|a, b| a < b);
        is_ordered(&self.players)
            && is_ordered(&self.rules.open)
            && (1..=256).contains(&self.rules.founders)
            && tick <= MAX_TICK
    }
}

impl Purpose {
    pub(crate) fn start(self) -> Option<Start> {
        match self {
            Self::Found(start) | Self::Referee(start) => Some(start),
            Self::Join | Self::Return | Self::Watch | Self::Follow { .. } => None,
        }
    }
}

/// The state from which a machine would start a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) tick: u64,
    pub(crate) checksum: u64,
    /// The match that its app played last.
    pub(crate) previous: Option<HostId>,
}

/// The builder's settings that a host goes by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) match_id: u64,
    /// How many players start the match.
    pub(crate) founders: u16,
    /// The players whom anyone may join as, in order.
    pub(crate) open: Vec<u8>,
    pub(crate) min_players: u8,
    pub(crate) max_spectators: usize,
    pub(crate) timeout: Duration,
}

impl Rules {
    /// How long a machine may be silent in all.
    pub(crate) fn silence_limit(&self) -> Duration {
        INTERRUPTION.saturating_add(self.timeout)
    }
}

/// A hash for each way in which two machines' games can differ, apart from their state. The most basic
/// comes first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Build(pub(crate) [(Mismatch, u64); 8]);

impl Build {
    pub(crate) fn mismatch(&self, theirs: &Self) -> Option<Mismatch> {
        self.0.iter().zip(&theirs.0).find(|(ours, theirs)| ours != theirs).map(|(ours, _)| ours.0)
    }
}
