//! The two ends of one lane. Each message is written to the stream after its length.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use super::packet::{Acknowledgement, MAX_RANGES, MAX_SEGMENT, encode};

/// How far a sender may get beyond the first byte that is not acknowledged.
pub(super) const MAX_WINDOW: u64 = 512 << 10;
/// The longest message: the largest order, with room to spare.
const MAX_MESSAGE: usize = 260 << 10;
/// The most segments that are kept while they wait for an earlier one.
const MAX_EARLY: usize = 1_024;
/// How many segments that were sent before are repeated in front of a new one, and how many bytes at most.
const REPEATED_SEGMENTS: usize = 3;
const REPEATED_BYTES: u64 = 160;
/// What an empty buffer keeps of its memory.
const KEPT_CAPACITY: usize = 4 << 10;

/// The other end has sent something that no honest one would.
#[derive(Debug)]
pub(crate) struct Malformed;

#[derive(Default)]
pub(super) struct Sender {
    /// The bytes from the offset `acknowledged` on.
    buffer: VecDeque<u8>,
    acknowledged: u64,
    /// The offset of the first byte that has never been sent.
    next: u64,
    /// The segments that await acknowledgement, in order, each with the time when it was last sent.
    in_flight: VecDeque<(Range<u64>, Duration)>,
}

#[expect(clippy::cast_possible_truncation, reason = "it is the length of something in memory")]
fn len(range: &Range<u64>) -> usize {
    (range.end - range.start) as usize
}

impl Sender {
    pub(super) fn write(&mut self, message: &[u8]) {
        self.buffer.extend(encode(&message.len()));
        self.buffer.extend(message);
    }

    pub(super) fn backlog(&self) -> usize {
        self.buffer.len()
    }

    fn end(&self) -> u64 {
        self.acknowledged + self.buffer.len() as u64
    }

    pub(super) fn has_unsent(&self) -> bool {
        self.next < self.end()
    }

    /// Returns how many bytes this is the first to acknowledge.
    pub(super) fn acknowledge(
        &mut self,
        Acknowledgement { next, ranges }: &Acknowledgement,
    ) -> u64 {
        let next = (*next).min(self.next);
        let has_arrived = |segment: &Range<u64>| {
            let covers = |&(start, end): &(u32, u32)| {
                next + u64::from(start) <= segment.start && segment.end <= next + u64::from(end)
            };
            segment.end <= next || ranges.iter().take(MAX_RANGES).any(covers)
        };
        let mut delivered = 0;
        self.in_flight.retain_mut(|(segment, _)| {
            let start = if has_arrived(segment) { segment.end } else { segment.start.max(next) };
            delivered += start - std::mem::replace(&mut segment.start, start);
            !segment.is_empty()
        });
        if next > self.acknowledged {
            self.buffer.drain(..len(&(self.acknowledged..next)));
            self.acknowledged = next;
            if self.buffer.len() < KEPT_CAPACITY {
                self.buffer.shrink_to(KEPT_CAPACITY);
            }
        }
        delivered
    }

    /// The next segment to send: one that was sent before `lost_before`, or else a new one. `None` if there is
    /// none, or if `window` bytes are on their way.
    pub(super) fn take(
        &mut self,
        now: Duration,
        lost_before: Duration,
        window: u64,
    ) -> Option<Range<u64>> {
        let is_lost = |(_, sent_at): &(Range<u64>, Duration)| *sent_at < lost_before;
        let on_their_way = self.in_flight.iter().filter(|it| !is_lost(it));
        if on_their_way.map(|(segment, _)| segment.end - segment.start).sum::<u64>() >= window {
            return None;
        }
        if let Some(at) = self.in_flight.iter().position(is_lost) {
            // Small segments that were lost in a row go again in one packet.
            let mut segment = self.in_flight[at].0.clone();
            while let Some((following, _)) = self.in_flight.get(at + 1).filter(|it| is_lost(it))
                && following.end - segment.start <= MAX_SEGMENT
            {
                segment.end = following.end;
                self.in_flight.remove(at + 1);
            }
            self.in_flight[at] = (segment.clone(), now);
            return Some(segment);
        }
        let end = self.end().min(self.next + MAX_SEGMENT).min(self.acknowledged + MAX_WINDOW);
        let segment = Some(self.next..end).filter(|segment| !segment.is_empty())?;
        self.in_flight.push_back((segment.clone(), now));
        self.next = end;
        Some(segment)
    }

    /// Extends a segment back over bytes that are not acknowledged. With no segment, it gives the last
    /// of those that were sent.
    pub(super) fn with_repeat(&self, segment: Option<Range<u64>>) -> Range<u64> {
        let Range { start, end } = segment.unwrap_or(self.next..self.next);
        let before = self.in_flight.iter().rev().filter(|(earlier, _)| earlier.end <= start);
        let first =
            before.take(REPEATED_SEGMENTS).last().map_or(start, |(earlier, _)| earlier.start);
        first.max(start.saturating_sub(REPEATED_BYTES)).max(end.saturating_sub(MAX_SEGMENT))..end
    }

    pub(super) fn bytes(&self, segment: Range<u64>) -> Vec<u8> {
        let start = len(&(self.acknowledged..segment.start));
        self.buffer.range(start..start + len(&segment)).copied().collect()
    }
}

#[derive(Default)]
pub(super) struct Receiver {
    /// The bytes before the offset `next`, of which the first `read` have been read.
    buffer: Vec<u8>,
    read: usize,
    next: u64,
    /// The segments that have overtaken a lost one, by their offsets.
    early: BTreeMap<u64, Vec<u8>>,
}

impl Receiver {
    /// A segment for which there is no room is dropped, and so its sender has to wait and send it again.
    pub(super) fn receive(&mut self, offset: u64, bytes: &[u8]) {
        if self.buffer.len() - self.read > 2 * MAX_MESSAGE || offset >= self.next + MAX_WINDOW {
            return;
        }
        if offset <= self.next {
            self.append(offset, bytes);
            while let Some(first) = self.early.first_entry().filter(|it| *it.key() <= self.next) {
                let (offset, bytes) = first.remove_entry();
                self.append(offset, &bytes);
            }
        } else if self.early.len() < MAX_EARLY
            && self.early.get(&offset).map_or(0, Vec::len) < bytes.len()
        {
            self.early.insert(offset, bytes.to_vec());
        }
    }

    /// The most bytes that it holds now.
    pub(super) fn held(&self) -> usize {
        self.buffer.len() + self.early.len() * crate::netplay::MAX_PACKET_SIZE
    }

    fn append(&mut self, offset: u64, bytes: &[u8]) {
        let new = bytes.get(len(&(offset..self.next))..).unwrap_or_default();
        self.buffer.extend(new);
        self.next += new.len() as u64;
    }

    pub(super) fn acknowledgement(&self) -> Acknowledgement {
        let from_next = |offset| u32::try_from(offset - self.next).expect("it is in the window");
        let mut ranges: Vec<(u32, u32)> = Vec::new();
        for (&offset, bytes) in &self.early {
            let (start, end) = (from_next(offset), from_next(offset + bytes.len() as u64));
            let is_full = ranges.len() == MAX_RANGES;
            match ranges.last_mut() {
                Some((_, last)) if start <= *last => *last = end.max(*last),
                _ if is_full => break,
                _ => ranges.push((start, end)),
            }
        }
        Acknowledgement { next: self.next, ranges }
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
