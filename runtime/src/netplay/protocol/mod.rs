//! What a host and its machines tell each other.
//!
//! A machine and a host exchange [hellos](hello) to make a link. On that link the machine
//! [introduces](Introduction) itself, and from then on it sends [`ToHost`] and gets [`FromHost`]. Most
//! of what it gets is the [log](log).

mod hello;
mod introduction;
mod log;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(super) use self::{hello::*, introduction::*, log::*};
use super::{Mismatch, SessionError};

/// Machines compare checksums once in this many ticks. Such a tick is a *check*.
pub(super) const CHECK_PERIOD: u64 = 10;
/// The silence after which a machine counts as interrupted, and its timeout begins.
pub(super) const INTERRUPTION: Duration = Duration::from_millis(500);
/// How much later than one machine another may notice the same event.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// A later tick is refused, so that no sum of ticks can overflow.
pub(super) const MAX_TICK: u64 = 1 << 52;
/// A save is sent in parts of this size.
pub(super) const SAVE_PART: usize = 4 << 10;

/// Ticks a second. A machine that is paused wants none.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(super) struct Rate(f64);

impl Rate {
    pub(super) const STOPPED: Self = Self(0.0);

    pub(super) fn new(ticks_per_second: f64) -> Self {
        Self(ticks_per_second)
    }

    /// Within limits, whatever the sender has put in.
    pub(super) fn per_second(self) -> f64 {
        if self.0 > 0.0 { self.0.min(16_384.0) } else { 0.0 }
    }

    pub(super) fn is_stopped(self) -> bool {
        self.per_second() == 0.0
    }

    pub(super) fn ticks_in(self, time: Duration) -> f64 {
        time.as_secs_f64() * self.per_second()
    }
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it saturates")]
pub(super) fn whole(ticks: f64) -> u64 {
    ticks as u64
}

#[expect(clippy::cast_precision_loss, reason = "a tick is at most `MAX_TICK`")]
pub(super) fn fractional(ticks: u64) -> f64 {
    ticks as f64
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToHost {
    /// For a new host, before the introduction: an entry that the old host had closed.
    Recall {
        tick: u64,
        entry: Entry,
    },
    Introduce(Box<Introduction>),
    /// The host puts it into this tick if that is still open, or else into the first that is.
    Act {
        tick: u64,
        player: u8,
        act: Act,
    },
    /// The sender has sent all its input for the ticks up to this one.
    Through(u64),
    /// How fast the sender would play.
    Rate(Rate),
    /// The checksum after a check that the sender has confirmed.
    Check {
        tick: u64,
        sum: u64,
    },
    /// In the bulk lane, as is `SavePart`: the answer to `WantSave`, or why there is none.
    SaveHead(Transfer, Result<SaveHead, String>),
    SavePart(Transfer, Vec<u8>),
    /// The sender has loaded its save.
    Loaded,
    /// A question or an answer about a desync, for another machine.
    Relay {
        to: MachineId,
        bytes: Vec<u8>,
    },
    /// The sender has no more questions about a desync.
    Explained,
}

#[derive(Serialize, Deserialize)]
pub(super) enum FromHost {
    Welcome(Welcome),
    /// Before the start: the players who have come.
    Present(Vec<u8>),
    /// The match starts with these players.
    Start(Roster),
    /// A new host has sent all of its log, and takes input from now on.
    Resume,
    /// Among peers: the machine that the host runs on.
    Host(MachineId),
    /// An entry of the log, for the tick that is `ahead` of the last closed one.
    Entry {
        ahead: u64,
        entry: Entry,
    },
    /// This many more ticks are closed. The other machines' input is known for `heard` ticks beyond.
    Close {
        ticks: u64,
        heard: u64,
    },
    Rate(Rate),
    /// The players whose machines are interrupted.
    Silent(Vec<u8>),
    /// Each player's round trip to the host, in milliseconds.
    RoundTrips(Vec<(u8, u16)>),
    WantSave(Transfer),
    /// A save begins to come in the bulk lane. The log starts again, from its tick.
    SaveHead(Transfer, SaveHead),
    SavePart(Transfer, Vec<u8>),
    /// `player`'s machine has another checksum than the receiver after `tick`.
    Desync {
        tick: u64,
        player: u8,
        part: Part,
    },
    /// A machine that does not play has a desync, and will ask the receiver about it.
    KeepEvidence,
    Relay {
        from: MachineId,
        bytes: Vec<u8>,
    },
    /// The last message.
    End(Ending),
}

/// Tells apart the saves that a host has asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Transfer(pub(super) u64);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Welcome {
    pub(super) machine: MachineId,
    /// The players that the machine has, or will have once it has caught up.
    pub(super) players: Vec<u8>,
    /// The match's first host, which names the match.
    pub(super) founder: HostId,
    /// The tick at which the match began. Checks count from it.
    pub(super) first_tick: u64,
}

/// The match at a confirmed tick, but for the bytes of its save.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SaveHead {
    pub(super) tick: u64,
    pub(super) checksum: u64,
    pub(super) roster: Roster,
    pub(super) len: usize,
}

/// What a machine has to do with a desync.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Part {
    /// Its game is over, once it has compared with this machine, if there is one.
    Wrong(Option<MachineId>),
    /// It plays on, and is the one that this machine compares with.
    Witness(MachineId),
    Bystander,
}

/// Why a host has no more to say to a machine.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Ending {
    Refused {
        player: u8,
        mismatch: Mismatch,
    },
    /// The match cannot go on without this player.
    Lost {
        player: u8,
    },
    Removed,
    /// Another session has taken its seats with their ticket, or from its address.
    Superseded,
    Denied(Denial),
    Desync,
}

/// Why a machine cannot join or watch. Its text follows "cannot join the match: ".
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
pub(super) enum Denial {
    #[error(
        "player {0} may not join from this address; the machines of the match must list it with \
         `remote_player`, or allow any address with `open_player({0})`"
    )]
    NotOpen(u8),
    #[error("player {0} is still in the match")]
    Taken(u8),
    #[error(
        "it has no such free seat; to take a seat back, give the builder its `ticket`, and to make \
         room, raise `players` or name more seats with `open_player`"
    )]
    NoSeat,
    #[error("it has no room for a spectator; raise `max_spectators` on a player's machine")]
    NoRoomToWatch,
    #[error("its host has no room for so many machines; raise the host's limit")]
    TooManyMachines,
    #[error("its host has another `match_id`")]
    OtherMatch,
    #[error("it is over")]
    Over,
    #[error("it cannot be saved: {0}")]
    NoSave(String),
}

impl From<Denial> for SessionError {
    fn from(denial: Denial) -> Self {
        Self::cannot_join(denial.to_string())
    }
}
