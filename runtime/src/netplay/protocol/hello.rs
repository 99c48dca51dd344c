//! The packets that make and end a link. They are not reliable, so their sender repeats them.
//!
//! A machine says hello with a random *token*. The host answers with a [`MachineId`], and the link's
//! keys are made from the two. A machine that hears nothing says hello again, with that id. So the
//! host learns of its new address, or the machine learns that the host has dropped it, or has gone.

use serde::{Deserialize, Serialize};

use super::log::MachineId;
use crate::base::hash::stable_hash;
use crate::netplay::Mismatch;
use crate::netplay::link::{Key, encode};

/// Names this release and its protocol. Machines that differ in it refuse each other.
const RELEASE: u64 = stable_hash(0, &[env!("CARGO_PKG_VERSION"), "protocol 3"]);
/// How many copies are sent of a packet that nobody will be left to repeat.
pub(crate) const GOODBYES: usize = 4;

/// A random number whose highest bit is set. Its encoding then has one length, so that the packets of a
/// seeded match have the same sizes every time.
pub(crate) fn random() -> u64 {
    let mut bytes = [0; 8];
    getrandom::getrandom(&mut bytes).expect("the system has random numbers");
    u64::from_le_bytes(bytes) | 1 << 63
}

/// The secret of one link. Whoever knows it can move the link to another address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token(u64);

impl Token {
    pub(crate) fn random() -> Self {
        Self(random())
    }

    /// The keys of the packets to the host, and from it.
    pub(crate) fn keys(self, MachineId(id): MachineId) -> [Key; 2] {
        [Key::of([self.0, id]), Key::of([id, self.0])]
    }
}

/// Names one host. It is the upper half of each [`MachineId`] that the host gives out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HostId(u64);

impl HostId {
    pub(crate) fn random() -> Self {
        Self::of(MachineId(random()))
    }

    pub(crate) fn of(machine: MachineId) -> Self {
        Self(machine.0 >> 32 << 32)
    }

    pub(crate) fn machine(self, serial: u32) -> MachineId {
        MachineId(self.0 | u64::from(serial))
    }
}

/// What the sender of a hello wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Among peers: to start a match of which the receiver is the host.
    Found,
    /// Among peers: only to say that the sender will be the host.
    Announce,
    /// A link, for any other purpose.
    Connect,
    /// A link through the receiver, which is not the host: see `relay.rs`.
    Forward,
    /// To go on with the link that has this id.
    Continue(MachineId),
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reply {
    /// With the last tick that the host has closed.
    Accepted {
        machine: MachineId,
        closed: u64,
    },
    Refused(Mismatch),
    /// The host has no room for another link.
    Full,
    /// The host has dropped the link.
    Dropped,
    /// The host that made the link has ended.
    Left,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Hello {
    Request(Token, Request),
    Reply(Token, Reply),
    /// A request from another release.
    Foreign(Token),
}

/// The layout never changes, so that any two releases can refuse each other.
#[derive(Serialize, Deserialize)]
struct Envelope {
    release: u64,
    from: u64,
    to: Option<u64>,
    is_reply: bool,
    details: Vec<u8>,
}

impl Hello {
    pub(crate) fn decode(content: &[u8]) -> Option<Self> {
        let Envelope { release, from, to, is_reply, details } =
            postcard::from_bytes(content).ok()?;
        Some(match (is_reply, release == RELEASE) {
            (false, true) => Self::Request(Token(from), postcard::from_bytes(&details).ok()?),
            (false, false) => Self::Foreign(Token(from)),
            (true, true) => Self::Reply(Token(to?), postcard::from_bytes(&details).ok()?),
            (true, false) => Self::Reply(Token(to?), Reply::Refused(Mismatch::Version)),
        })
    }
}

impl Request {
    pub(crate) fn packet(self, key: Key, Token(from): Token) -> Vec<u8> {
        let details = encode(&self);
        key.seal(&Envelope { release: RELEASE, from, to: None, is_reply: false, details })
    }
}

impl Reply {
    pub(crate) fn packet(self, key: Key, Token(to): Token) -> Vec<u8> {
        let details = encode(&self);
        key.seal(&Envelope { release: RELEASE, from: 0, to: Some(to), is_reply: true, details })
    }
}
