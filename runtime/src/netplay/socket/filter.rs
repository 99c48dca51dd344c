//! Keeps damaged messages, and those of a peer's earlier session, away from GGRS.
//!
//! A GGRS socket carries only GGRS's own messages, so a checksum must go in a field that they
//! already have. A message of input has a CRC-32 in place of its first status, which nothing reads.
//! The other kinds are short, and mix 16 bits of the CRC into their magic number by XOR. Those of
//! the handshake need none: a reply must repeat a random number.

use crate::netplay::Mismatch;
use crate::netplay::engine::message::{Body, Message};

/// A release that sends no checksum has a frame of the preamble in its place.
const UNCHECKED_STATUSES: std::ops::Range<ggrs::Frame> = -1..64;
/// After this many such messages, and no other input, the peer is taken for that release.
const UNCHECKED_LIMIT: u32 = 3;

/// Adds the checksum to a message. Applied to the result, it gives back the magic number.
pub(super) fn seal(mut message: Message) -> Message {
    if let Body::Inputs(inputs) = &mut message.body {
        inputs.statuses.fill((false, 0));
    }
    let crc = |bytes: postcard::Result<Vec<u8>>| crc32fast::hash(&bytes.expect("it is plain data"));
    let [low, high, ..] = crc(postcard::to_allocvec(&message.body)).to_le_bytes();
    let whole = crc(postcard::to_allocvec(&message)).cast_signed();
    match &mut message.body {
        Body::SyncRequest(_) | Body::SyncReply(_) => {}
        Body::Inputs(inputs) => {
            inputs.statuses.iter_mut().take(1).for_each(|first| first.1 = whole);
        }
        _ => message.magic ^= u16::from_le_bytes([low, high]),
    }
    message
}

/// What is known of the session at one address.
#[derive(Default)]
pub(super) struct Filter {
    /// The magic number of each reply that took the handshake a step further.
    replies: Vec<u16>,
    /// That of the peer's present session, once the handshake is over.
    magic: Option<u16>,
    has_sent_input: bool,
    unchecked_inputs: u32,
}

impl Filter {
    pub(super) fn record_reply(&mut self, magic: u16, is_last: bool) {
        self.replies.push(magic);
        if is_last {
            // Any one reply may be damaged, and the peer may have restarted in the middle.
            let is_repeated = |magic: &&u16| self.replies.iter().filter(|m| m == magic).count() > 1;
            self.magic = Some(*self.replies.iter().rfind(is_repeated).unwrap_or(&magic));
        }
    }

    /// The body of a message, if it is whole and comes from the session that we play with.
    ///
    /// # Errors
    /// If the peer's input shows that the two machines can never play together.
    pub(super) fn check(
        &mut self,
        message: Message,
        players: usize,
    ) -> Result<Option<Body>, Mismatch> {
        let Some(magic) = self.magic else {
            return Ok(Some(message.body).filter(Body::is_sync));
        };
        let resealed = seal(message.clone());
        if resealed.magic != magic {
            return Ok(None);
        }
        if let Body::Inputs(inputs) = &message.body {
            let Some((_, first)) = inputs.statuses.first() else { return Ok(None) };
            if resealed != message {
                let is_evidence = !self.has_sent_input && UNCHECKED_STATUSES.contains(first);
                self.unchecked_inputs +=
                    u32::from(is_evidence && self.unchecked_inputs < UNCHECKED_LIMIT);
                let is_old = !self.has_sent_input && self.unchecked_inputs == UNCHECKED_LIMIT;
                return if is_old { Err(Mismatch::Version) } else { Ok(None) };
            }
            if inputs.statuses.len() != players {
                return Err(Mismatch::Players);
            }
            self.has_sent_input = true;
        }
        Ok(Some(message.body))
    }
}
