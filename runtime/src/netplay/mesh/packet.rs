//! The layout of a packet: four bytes of check, and then its content in postcard's encoding.
//!
//! The check is the XOR of the content's CRC-32 and a key. A [`Hello`] uses the key of the match. Every
//! other packet is a list of [`Part`]s, under a key that is made from the ids of the two sessions.
//! So one comparison rejects a packet that is damaged, belongs to another match, or was meant for an
//! earlier session at the same address. The keys are not secret, and stop no forger.

use serde::{Deserialize, Serialize};

use super::roster::MachineId;
use crate::netplay::engine::message::Body;
use crate::netplay::transport::MAX_PACKET_SIZE;
use crate::netplay::wire::Handshake;

/// The most content in one packet.
pub(super) const MAX_CONTENT: usize = MAX_PACKET_SIZE - size_of::<u32>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key(u32);

impl Key {
    pub(super) fn of_match(match_id: u64) -> Self {
        Self(crc32fast::hash(&[*b"tickwork", match_id.to_le_bytes()].concat()))
    }

    pub(super) fn of_link(from: MachineId, to: MachineId) -> Self {
        Self(crc32fast::hash(&[from.0.to_le_bytes(), to.0.to_le_bytes()].concat()))
    }

    pub(super) fn seal(self, content: &[u8]) -> Vec<u8> {
        [&(crc32fast::hash(content) ^ self.0).to_le_bytes(), content].concat()
    }

    /// A packet's content, and the key that it was sealed with if it is whole.
    pub(super) fn open(packet: &[u8]) -> Option<(Self, &[u8])> {
        let (check, content) = packet.split_first_chunk()?;
        let key = || Self(u32::from_le_bytes(*check) ^ crc32fast::hash(content));
        (content.len() <= MAX_CONTENT).then(|| (key(), content))
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("it is plain data")
}

/// Introduces a session. Its layout never changes, so that any two releases can refuse each other.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Hello {
    pub(super) release: u64,
    pub(super) from: MachineId,
    /// The receiver's id, if the sender has heard it. That proves the hello is not a stale one.
    pub(super) to: Option<MachineId>,
    /// A reply is not answered.
    pub(super) is_reply: bool,
    /// The sender's [`Identity`], and an optional [`Denial`].
    pub(super) details: Vec<u8>,
}

/// How a machine came to the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::netplay) enum Role {
    /// It plays from the first tick.
    Founder,
    /// It watches until it has caught up, and then plays.
    Joiner,
    Spectator,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Identity {
    pub(super) role: Role,
    /// The players at this machine, and how many it lists in all.
    pub(super) players: Vec<u8>,
    pub(super) player_count: usize,
    pub(super) handshake: Handshake,
    /// The fingerprint of its types of order.
    pub(super) orders: u64,
}

impl Identity {
    /// Whether an honest peer could have sent it.
    pub(super) fn is_valid(&self) -> bool {
        self.players.is_empty() == (self.role == Role::Spectator)
            && self.players.is_sorted_by(|a, b| a < b)
    }
}

/// Why a machine takes no link with a joiner or a spectator.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Denial {
    NotOpen { player: u8 },
    NoRoomToWatch,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Part {
    /// A message for the GGRS session of one view. It is held back until `after` messages of the
    /// reliable stream have arrived, so that no input is seen before the orders that go with it.
    Ggrs { view: usize, after: u64, body: Body },
    /// A packet of the reliable stream.
    Reliable(Vec<u8>),
    /// The sender is leaving.
    Goodbye,
    /// The sender has dropped its link with the receiver.
    Dropped,
}
