//! What a host and its machines tell each other.
//!
//! A machine [introduces](Introduction) itself in a [hello](hello), and the host answers with a link. On
//! that link the machine sends [`ToHost`] and gets [`FromHost`]. Most of what it gets is the [log](log).

mod hello;
mod introduction;
mod log;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(super) use self::{hello::*, introduction::*, log::*};
use super::Mismatch;

/// Machines compare checksums once in this many ticks. Such a tick is a *check*.
pub(super) const CHECK_PERIOD: u64 = 10;
/// The silence after which a machine counts as interrupted, and its timeout begins.
pub(super) const INTERRUPTION: Duration = Duration::from_millis(500);
/// How much later than one machine another may notice the same event.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// A later tick is refused, so that no sum of ticks can overflow.
pub(super) const MAX_TICK: u64 = 1 << 52;

/// Ticks a second. A machine that is paused wants none.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Rate(pub(super) f64);

impl Rate {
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

#[derive(Serialize, Deserialize)]
pub(super) enum ToHost {
    /// Asks to be admitted. Since it comes on the link, it proves that the hello was no stale copy.
    Apply,
    /// Input or an order. The host puts it into this tick if that is still open, or else into the first
    /// that is. Ahead of `Apply` it is for a new host, and is an entry that the lost host had closed.
    Entry { tick: u64, entry: Entry },
    /// The sender has sent all its input for the ticks up to this one.
    Through(u64),
    /// How fast the sender would play.
    Rate(Rate),
    /// The checksum after a check that the sender has confirmed.
    Check { tick: u64, sum: u64 },
    /// In the bulk lane: the answer to `WantSave`, or why there is none.
    Save(Result<SavePart, String>),
    /// The sender has loaded its save.
    Loaded,
    /// One round of the search for a desync's cause, for the other machine of that search.
    Relay { to: MachineId, bytes: Vec<u8> },
    /// The sender's searches are over.
    Explained,
}

#[derive(Serialize, Deserialize)]
pub(super) enum FromHost {
    Welcome(Welcome),
    Status(Status),
    /// Each player's round trip to the host, in milliseconds.
    RoundTrips(BTreeMap<u8, u16>),
    /// The log follows, from the tick that the receiver has. This is who plays in that tick.
    Begin(Roster),
    /// The receiver has all that is closed, so it knows which of its entries a lost host had placed.
    Resume,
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
    WantSave,
    /// In the bulk lane.
    Save(SavePart),
    /// `player`'s machine has another checksum than the receiver after `tick`.
    Desync {
        tick: u64,
        player: u8,
        is_receiver_wrong: bool,
    },
    Search(Inquiry),
    Relay {
        from: MachineId,
        bytes: Vec<u8>,
    },
    /// The last message.
    End(Ending),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Welcome {
    pub(super) machine: MachineId,
    /// The players that the machine has, or will have once it has caught up.
    pub(super) players: Vec<u8>,
    /// Among peers: the machine that the host runs on.
    pub(super) host: Option<MachineId>,
    pub(super) min_players: u8,
    pub(super) origin: Origin,
}

/// How a match began.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Origin {
    /// Its first host, which names the match.
    pub(super) host: HostId,
    /// Checks count from this tick.
    pub(super) tick: u64,
}

/// What the host knows beside the log. It is sent whenever it changes.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Status {
    pub(super) rate: Rate,
    /// The players of the latest roster or, before the start, those who have come.
    pub(super) present: Vec<u8>,
    /// The players whose machines are interrupted.
    pub(super) silent: Vec<u8>,
}

/// The bytes from `offset` on, of a save of the match at a check. The save has `len` in all.
#[derive(Serialize, Deserialize)]
pub(super) struct SavePart {
    pub(super) tick: u64,
    pub(super) checksum: u64,
    pub(super) len: usize,
    pub(super) offset: usize,
    pub(super) bytes: Vec<u8>,
}

/// Has a machine search `with` another for the cause of a desync after `tick`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Inquiry {
    pub(super) with: MachineId,
    pub(super) tick: u64,
    /// If it is given, the result is a report that names the other machine by it.
    pub(super) player: Option<u8>,
}

/// Why a host and a machine have no more to say to each other.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Ending {
    Refused {
        player: u8,
        mismatch: Mismatch,
    },
    /// The machine cannot join or watch. The text follows "cannot join the match: ".
    Denied(String),
    /// The match cannot go on without this player, who has either said goodbye or been lost.
    Lacks {
        player: u8,
        said_goodbye: bool,
    },
    /// The host has given up on the machine, which may be playing on beyond a split in the network.
    Removed,
    /// Another session has taken the machine's seats with their ticket, or from its address.
    Superseded,
    Desync,
    /// The other end has said goodbye.
    Left,
    /// The machine has found by itself that the host has gone silent, or has never answered.
    Silent,
    NoAnswer,
}

/// Why a match that has ended takes nobody in.
pub(super) const OVER: &str = "it is over";
