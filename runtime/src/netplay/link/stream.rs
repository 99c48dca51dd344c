//! The two ends of one lane. Each message is written to the stream after its length, and the stream is
//! cut into numbered *segments* as it is sent.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use super::packet::{Acknowledgement, MAX_AHEAD, MAX_SEGMENT, Run, encode};

/// The longest message: the largest order, with room to spare.
const MAX_MESSAGE: usize = 260 << 10;
/// The most bytes that give a segment's length in a packet.
const LENGTH: usize = 2;
/// How many segments that were sent before are repeated in front of a new one, and how many bytes at most.
const REPEATED_SEGMENTS: usize = 3;
const REPEATED_BYTES: usize = 160;
/// What an empty buffer keeps of its memory.
const KEPT_CAPACITY: usize = 4 << 10;

/// The other end has sent something that no honest one would.
#[derive(Debug)]
pub(crate) struct Malformed;

/// Where some segments are among those that a [`Sender`] holds.
pub(super) type Places = Range<usize>;

struct Segment {
    /// Empty once it is acknowledged.
    bytes: Vec<u8>,
    sent_at: Duration,
}

fn size<'s>(segments: impl Iterator<Item = &'s Segment>) -> usize {
    segments.map(|segment| segment.bytes.len()).sum()
}

/// How many of these segments, from the first on, have room in so many bytes of a packet.
fn fitting<'s>(segments: impl Iterator<Item = &'s Segment>, bytes: usize) -> usize {
    let rooms = segments.scan(bytes + LENGTH, |room, segment| {
        room.checked_sub(segment.bytes.len() + LENGTH).inspect(|left| *room = *left)
    });
    rooms.count()
}

#[derive(Default)]
pub(super) struct Sender {
    /// The bytes that are in no segment yet.
    unsent: VecDeque<u8>,
    /// The segments from the first that is not acknowledged, and that one's number.
    sent: VecDeque<Segment>,
    first: usize,
}

impl Sender {
    pub(super) fn write(&mut self, message: &[u8]) {
        self.unsent.extend(encode(&message.len()));
        self.unsent.extend(message);
    }

    pub(super) fn backlog(&self) -> usize {
        self.unsent.len() + size(self.sent.iter())
    }

    pub(super) fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Returns how many bytes this is the first to acknowledge.
    pub(super) fn acknowledge(&mut self, acknowledgement: &Acknowledgement) -> usize {
        let arrived = (self.first..).zip(&mut self.sent).filter(|it| acknowledgement.has(it.0));
        let delivered = arrived.map(|(_, segment)| std::mem::take(&mut segment.bytes).len()).sum();
        while self.sent.pop_front_if(|segment| segment.bytes.is_empty()).is_some() {
            self.first += 1;
        }
        delivered
    }

    /// The places of the next segments to send: some that were sent before `lost`, or else a new one.
    /// `None` if there is none, or if `window` bytes are on their way.
    pub(super) fn take(&mut self, now: Duration, lost: Duration, window: u64) -> Option<Places> {
        let is_lost = |segment: &Segment| segment.sent_at < lost && !segment.bytes.is_empty();
        if size(self.sent.iter().filter(|it| !is_lost(it))) as u64 >= window {
            None
        } else if let Some(start) = self.sent.iter().position(is_lost) {
            let count = fitting(self.sent.range(start..).take_while(|it| is_lost(it)), MAX_SEGMENT);
            self.sent.range_mut(start..start + count).for_each(|segment| segment.sent_at = now);
            Some(start..start + count)
        } else if self.has_unsent() && self.sent.len() < MAX_AHEAD {
            let bytes = self.unsent.drain(..self.unsent.len().min(MAX_SEGMENT)).collect();
            self.sent.push_back(Segment { bytes, sent_at: now });
            if self.unsent.is_empty() {
                self.unsent.shrink_to(KEPT_CAPACITY);
            }
            Some(self.sent.len() - 1..self.sent.len())
        } else {
            None
        }
    }

    /// The segments at these places, after a repeat of some earlier ones. With no places, it repeats the last.
    pub(super) fn run(&self, places: Option<Places>) -> Run<'_> {
        let Range { start, end } = places.unwrap_or(self.sent.len()..self.sent.len());
        let repeats =
            fitting(self.sent.range(..start).rev(), REPEATED_BYTES).min(REPEATED_SEGMENTS);
        let start = end - fitting(self.sent.range(start - repeats..end).rev(), MAX_SEGMENT);
        let segments = self.sent.range(start..end).map(|segment| &segment.bytes[..]).collect();
        Run { first: self.first + start, segments }
    }
}

#[derive(Default)]
pub(super) struct Receiver {
    /// The bytes of the segments before `next`, of which the first `read` have been read.
    buffer: Vec<u8>,
    read: usize,
    next: usize,
    /// The segments that have overtaken a lost one, by their numbers.
    early: BTreeMap<usize, Vec<u8>>,
}

impl Receiver {
    /// A segment for which there is no room is dropped, and so its sender has to wait and send it again.
    pub(super) fn receive(&mut self, Run { first, segments }: Run<'_>) {
        if self.buffer.len() - self.read > 2 * MAX_MESSAGE {
            return;
        }
        let new = (first..self.next + MAX_AHEAD).zip(segments).filter(|it| it.0 >= self.next);
        for (number, bytes) in new {
            self.early.entry(number).or_insert_with(|| bytes.to_vec());
        }
        while let Some(bytes) = self.early.remove(&self.next) {
            self.buffer.extend(bytes);
            self.next += 1;
        }
    }

    /// The most bytes that it holds now.
    pub(super) fn held(&self) -> usize {
        self.buffer.len() + self.early.len() * crate::netplay::MAX_PACKET_SIZE
    }

    pub(super) fn acknowledgement(&self) -> Acknowledgement {
        let mut early = Vec::new();
        for ahead in self.early.keys().map(|number| number - self.next) {
            early.resize(ahead / 8 + 1, 0);
            early[ahead / 8] |= 1 << (ahead % 8);
        }
        Acknowledgement { next: self.next, early }
    }

    /// The next whole message. One that is too long is refused before it has arrived.
    pub(super) fn read(&mut self) -> Result<Option<&[u8]>, Malformed> {
        if self.read > self.buffer.len() / 2 {
            self.buffer.drain(..std::mem::take(&mut self.read));
            if self.buffer.is_empty() {
                self.buffer.shrink_to(KEPT_CAPACITY);
            }
        }
        match postcard::take_from_bytes::<usize>(&self.buffer[self.read..]) {
            Ok((len, rest)) if len <= MAX_MESSAGE => {
                let Some((message, rest)) = rest.split_at_checked(len) else { return Ok(None) };
                self.read = self.buffer.len() - rest.len();
                Ok(Some(message))
            }
            Err(postcard::Error::DeserializeUnexpectedEnd) => Ok(None),
            _ => Err(Malformed),
        }
    }
}
