//! The packets that make and end a link. They are not reliable, so their sender repeats them.
//!
//! A machine says hello with a random *token*. The host answers with its id, and the link's keys are
//! made from the two. A machine that hears nothing says hello again, with that id. So the host learns
//! of its new address, or the machine learns that the host has dropped it, or has gone.

use serde::{Deserialize, Serialize};

use super::{Ending, Introduction};
use crate::base::hash::stable_hash;
use crate::netplay::Mismatch;
use crate::netplay::link::{Key, encode};

/// Names this release and its protocol. Machines that differ in it refuse each other.
const RELEASE: u64 = stable_hash(0, &[env!("CARGO_PKG_VERSION"), "protocol 5"]);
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
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Token(pub(crate) u64);

impl Token {
    /// The keys of the packets to the host, and from it.
    pub(crate) fn keys(self, HostId(host): HostId) -> [Key; 2] {
        [Key::of([self.0, host]), Key::of([host, self.0])]
    }
}

/// Names one host.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HostId(pub(crate) u64);

#[derive(Serialize, Deserialize)]
pub(crate) enum Hello {
    /// Asks for a link. If it `may_be_forwarded`, a player's machine that is not the host passes it on.
    Connect { introduction: Box<Introduction>, may_be_forwarded: bool },
    /// Asks to go on with the link that this host has made.
    Continue(HostId),
    /// The sender's session has ended.
    Leave,
    /// Stands for any request from another release.
    Foreign,
    /// The host's answer, with the last tick that it has closed.
    Accepted { host: HostId, closed: u64 },
    /// The answer that there is no link, or none any more.
    Ended(Ending),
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
    /// The answer to another release, and what stands for any answer from one.
    pub(crate) const OTHER_RELEASE: Self =
        Self::Ended(Ending::Refused { player: 0, mismatch: Mismatch::Version });

    pub(crate) fn decode(content: &[u8]) -> Option<(Token, Self)> {
        let envelope: Envelope = postcard::from_bytes(content).ok()?;
        let hello = match (envelope.release, envelope.is_reply) {
            (RELEASE, _) => postcard::from_bytes(&envelope.details).ok()?,
            (_, false) => Self::Foreign,
            (_, true) => Self::OTHER_RELEASE,
        };
        Some((Token(if envelope.is_reply { envelope.to? } else { envelope.from }), hello))
    }

    pub(crate) fn packet(&self, key: Key, Token(token): Token) -> Vec<u8> {
        let is_reply = matches!(self, Self::Accepted { .. } | Self::Ended(_));
        let (from, to) = if is_reply { (0, Some(token)) } else { (token, None) };
        key.seal(&Envelope { release: RELEASE, from, to, is_reply, details: encode(self) })
    }
}
