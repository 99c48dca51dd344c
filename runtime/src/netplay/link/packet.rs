//! The layout of a packet: four bytes of check, and then its content in postcard's encoding.
//!
//! The check is the XOR of the content's CRC-32 and a key. Each match has a key for its hellos, and each
//! direction of a link has one of its own. So one comparison rejects a packet that is damaged, belongs
//! to another match, or was meant for an earlier session at the same address. A key stops no forger
//! who can read packets: that is the transport's job.

use serde::{Deserialize, Serialize};

use crate::netplay::MAX_PACKET_SIZE;

/// The most bytes of a lane in one packet. With full acknowledgements the packet then has at most 1,000,
/// which fits in a browser's datagram.
pub(super) const MAX_SEGMENT: usize = 768;
/// The most segments of a lane from the first that is not acknowledged on.
pub(super) const MAX_AHEAD: usize = 640;
/// Most packets and messages have fewer bytes, and so are encoded without growing their buffer.
const USUAL_SIZE: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Key(u32);

impl Key {
    /// The key of hellos. It never changes, so that any two releases can refuse each other. A dedicated
    /// host learns the match's id only from its first player, so its key has none.
    pub(crate) fn of_match(match_id: Option<u64>) -> Self {
        Self::of([u64::from_le_bytes(*b"tickwork"), match_id.unwrap_or(0)])
    }

    pub(crate) fn of(numbers: [u64; 2]) -> Self {
        Self(crc32fast::hash(numbers.map(u64::to_le_bytes).as_flattened()))
    }

    pub(crate) fn seal(self, content: &impl Serialize) -> Vec<u8> {
        let mut packet = Vec::with_capacity(USUAL_SIZE);
        packet.extend([0; 4]);
        let mut packet = postcard::to_extend(content, packet).expect("it is plain data");
        let check = crc32fast::hash(&packet[4..]) ^ self.0;
        packet[..4].copy_from_slice(&check.to_le_bytes());
        packet
    }

    /// A packet's content, and the key that it was sealed with if it is whole.
    pub(crate) fn open(packet: &[u8]) -> Option<(Self, &[u8])> {
        let (check, content) = packet.split_first_chunk()?;
        let key = || Self(u32::from_le_bytes(*check) ^ crc32fast::hash(content));
        (packet.len() <= MAX_PACKET_SIZE).then(|| (key(), content))
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::with_capacity(USUAL_SIZE)).expect("it is plain data")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Lane {
    Live,
    Bulk,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Packet<'a> {
    /// The sender's time, in milliseconds.
    pub(super) stamp: u64,
    /// The highest stamp that the sender has received, and the milliseconds since it did.
    pub(super) echo: Option<(u64, u64)>,
    /// By lane.
    pub(super) acknowledgements: [Acknowledgement; 2],
    pub(super) lane: Lane,
    #[serde(borrow)]
    pub(super) run: Run<'a>,
}

/// Segments that follow each other in a lane, and the number of the first.
#[derive(Serialize, Deserialize)]
pub(super) struct Run<'a> {
    pub(super) first: usize,
    #[serde(borrow)]
    pub(super) segments: Vec<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Acknowledgement {
    /// All segments before this one have arrived.
    pub(super) next: usize,
    /// A bit for each segment from that one on, which is set if it has arrived too.
    pub(super) early: Vec<u8>,
}

impl Acknowledgement {
    pub(super) fn has(&self, number: usize) -> bool {
        let Some(ahead) = number.checked_sub(self.next) else { return true };
        self.early.get(ahead / 8).is_some_and(|bits| bits & 1 << (ahead % 8) != 0)
    }
}
