//! What a machine tells a host about itself, and how two machines' games are compared.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{HostId, INTERRUPTION, MAX_TICK, MachineId};
use crate::netplay::{Mismatch, Ticket};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Introduction {
    pub(crate) machine: MachineId,
    pub(crate) purpose: Purpose,
    /// In order. A dedicated host chooses one for a player's machine that names none.
    pub(crate) players: Vec<u8>,
    pub(crate) ticket: Ticket,
    /// A hash for each way in which two machines' games can differ, apart from their state. The most basic
    /// comes first.
    pub(crate) build: Vec<(Mismatch, u64)>,
    pub(crate) rules: Rules,
    /// The state from which it would start a match, and the first host of the match that its app played
    /// last. For `Follow`: its last closed tick, and the host that it has lost.
    pub(crate) tick: u64,
    pub(crate) checksum: u64,
    pub(crate) previous: Option<HostId>,
}

/// What a machine comes to a match for.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    /// To play from the start. A dedicated host whose match has started takes it as `Join`.
    #[default]
    Found,
    Join,
    /// As `Join`, for a session that comes back by itself. It gives way to a later one with its ticket.
    Return,
    Watch,
    /// To run the match beside the host, with no player.
    Referee,
    /// To go on under a new host.
    Follow,
}

impl Introduction {
    /// Whether an honest machine could have sent it.
    pub(crate) fn is_valid(&self) -> bool {
        self.players.is_sorted_by(|a, b| a < b)
            && (1..=256).contains(&self.rules.founders)
            && self.tick <= MAX_TICK
    }

    pub(crate) fn mismatch(&self, theirs: &Self) -> Option<Mismatch> {
        self.build.iter().find(|ours| !theirs.build.contains(ours)).map(|(mismatch, _)| *mismatch)
    }
}

/// The builder's settings that a host goes by.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) match_id: u64,
    /// How many players start the match.
    pub(crate) founders: usize,
    /// The players whom anyone may join as.
    pub(crate) open: BTreeSet<u8>,
    pub(crate) min_players: u8,
    pub(crate) max_spectators: usize,
    pub(crate) timeout: Duration,
}

impl Rules {
    /// The players who start the match.
    pub(crate) fn first_seats(&self) -> impl Iterator<Item = u8> + use<> {
        (0..=u8::MAX).take(self.founders)
    }

    /// How long a machine may be silent in all.
    pub(crate) fn silence_limit(&self) -> Duration {
        INTERRUPTION.saturating_add(self.timeout)
    }
}
