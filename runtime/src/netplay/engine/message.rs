//! GGRS's messages, in a form whose fields can be read.
//!
//! `ggrs::Message` keeps its fields private but implements serde. The types here have the same
//! shape, so serialising one and deserialising the other converts between them.

use ggrs::Frame;
use serde::{Deserialize, Serialize};

/// The most bytes that the inputs of one message may expand to.
const MAX_EXPANDED: usize = 1 << 21;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::netplay) struct Message {
    /// A random number that tells the sender's session from its earlier ones.
    pub(in crate::netplay) magic: u16,
    pub(in crate::netplay) body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::netplay) enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Inputs(Inputs),
    InputAck(Frame),
    QualityReport { frame_advantage: i16, ping: u128 },
    QualityReply { pong: u128 },
    ChecksumReport { checksum: u128, frame: Frame },
    KeepAlive,
}

/// All of a machine's input that the receiver has not acknowledged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::netplay) struct Inputs {
    /// For each player, whether GGRS has dropped them, and their last frame. We never let it drop
    /// anyone, so it has no use for this field or the next.
    pub(in crate::netplay) statuses: Vec<(bool, Frame)>,
    pub(super) disconnect_requested: bool,
    pub(super) start_frame: Frame,
    pub(super) ack_frame: Frame,
    /// Run-length encoded. Expanded, each frame is a 16-bit length and then the XOR of its
    /// bytes with those of the frame before.
    pub(super) bytes: Vec<u8>,
}

impl Message {
    pub(in crate::netplay) fn from_ggrs(message: &ggrs::Message) -> Self {
        convert(message)
    }

    pub(in crate::netplay) fn to_ggrs(&self) -> ggrs::Message {
        convert(self)
    }

    /// Its bytes in a compact encoding. A socket's own may be longer.
    pub(in crate::netplay) fn size(&self) -> u64 {
        postcard::to_allocvec(self).map_or(0, |bytes| bytes.len() as u64)
    }
}

fn convert<T: for<'de> Deserialize<'de>>(message: &impl Serialize) -> T {
    let converted = postcard::to_allocvec(message).and_then(|bytes| postcard::from_bytes(&bytes));
    converted.expect("the two types have the same shape")
}

impl Body {
    /// Whether it belongs to GGRS's handshake.
    pub(in crate::netplay) fn is_sync(&self) -> bool {
        matches!(self, Self::SyncRequest(_) | Self::SyncReply(_))
    }
}

impl Inputs {
    /// The frame of the last input in it. `None` if it has none, or is malformed.
    pub(super) fn last_frame(&self) -> Option<Frame> {
        let count = frames(&expand(&self.bytes)?)?.len();
        self.start_frame.checked_add(count.checked_sub(1)?.try_into().ok()?)
    }

    /// Cuts one of our own messages into ones of about `budget` bytes of input, or of one frame.
    /// Each is valid by itself, for a receiver that has the frame before its first.
    pub(super) fn split(self, budget: usize) -> Vec<Self> {
        let expanded = (self.bytes.len() > budget).then(|| expand(&self.bytes)).flatten();
        let Some(frames) = expanded.as_deref().and_then(frames) else { return vec![self] };
        let mut parts = Vec::<Self>::new();
        for (start_frame, frame) in (self.start_frame..).zip(frames) {
            let bytes = bitfield_rle::encode(frame);
            match parts.last_mut() {
                Some(part) if part.bytes.len() + bytes.len() <= budget => part.bytes.extend(bytes),
                _ => {
                    let statuses = self.statuses.clone();
                    parts.push(Self { statuses, start_frame, bytes, ..self });
                }
            }
        }
        parts
    }
}

/// Undoes the run-length encoding. `bitfield_rle::decode`, which GGRS calls, panics on a truncated
/// number and allocates whatever length it is told, so nothing reaches it that this has not read.
fn expand(mut encoded: &[u8]) -> Option<Vec<u8>> {
    let mut expanded = Vec::new();
    while !encoded.is_empty() {
        // The lowest bit of a header marks a run of one byte, and the next says which byte.
        let (header, rest) = postcard::take_from_bytes::<u32>(encoded).ok()?;
        let is_run = header & 1 != 0;
        let len = (header >> if is_run { 2 } else { 1 }) as usize;
        if len > MAX_EXPANDED - expanded.len() {
            return None;
        }
        let (literal, rest) = rest.split_at_checked(if is_run { 0 } else { len })?;
        let end = expanded.len() + len;
        expanded.extend(literal);
        expanded.resize(end, if header & 2 == 0 { 0 } else { u8::MAX });
        encoded = rest;
    }
    Some(expanded)
}

/// The bytes of each frame, with their length.
fn frames(mut expanded: &[u8]) -> Option<Vec<&[u8]>> {
    let mut frames = Vec::new();
    while !expanded.is_empty() {
        let len = u16::from_le_bytes(*expanded.first_chunk()?);
        frames.push(expanded.split_off(..usize::from(len) + 2)?);
    }
    Some(frames)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(dice: &mut fastrand::Rng, len: usize) -> Vec<u8> {
        (0..len).map(|_| [0, 0, u8::MAX, dice.u8(..)][dice.usize(..4)]).collect()
    }

    #[test]
    fn whatever_expands_is_what_ggrs_would_decode() {
        let mut dice = fastrand::Rng::with_seed(1);
        for len in (0..40).cycle().take(4_000) {
            let bytes = noise(&mut dice, len);
            assert_eq!(expand(&bitfield_rle::encode(&bytes)).as_ref(), Some(&bytes));
            if let Some(expanded) = expand(&bytes) {
                assert_eq!(expanded, bitfield_rle::decode(&bytes).unwrap());
            }
        }
        assert_eq!(expand(&[0x80]), None);
        assert_eq!(expand(&[0xFD, 0xFF, 0xFF, 0x7F]), None);
    }

    #[test]
    fn the_parts_of_a_split_message_hold_its_frames_in_order() {
        let mut dice = fastrand::Rng::with_seed(2);
        let whole: Vec<_> =
            (0..30).flat_map(|_| [vec![90, 0], noise(&mut dice, 90)].concat()).collect();
        let bytes = bitfield_rle::encode(&whole);
        let parts = Inputs { start_frame: 7, bytes, ..Inputs::default() }.split(300);

        let mut next = 7;
        for part in &parts {
            assert!(part.start_frame == next && part.bytes.len() <= 300);
            next = part.last_frame().unwrap() + 1;
        }
        assert_eq!(next, 37);
        assert!(parts.iter().flat_map(|part| expand(&part.bytes).unwrap()).eq(whole));
    }
}
