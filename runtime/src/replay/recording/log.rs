//! The bytes of a recording, and the index that finds a tick in them.
//!
//! A game can go back in time, by a restore or a load. The log keeps what was written, and the index
//! lets the later entries replace the ticks that they overlap. So each tick means one thing.

use std::fmt;
use std::ops::Range;

use super::ReplayError;
use super::error::out_of_memory;
use super::frame::{self, Entry, HEADER, Kind, MAX_LEN, RunningCheck, Unreadable};
use super::payload::{Actions, decode_environment};
use crate::ecs::Environment;

/// A later tick is refused, so that no sum of ticks can overflow.
const MAX_TICK: u64 = 1 << 62;
const MAX_INPUT_TYPES: usize = 1024;

/// A game from some tick on: each tick's input, orders and checksum, the changes made between
/// ticks, and a save now and then. [`Replay`](crate::replay::Replay) plays it.
#[derive(Clone)]
pub struct Recording {
    /// The file, with the header of one that may grow.
    bytes: Vec<u8>,
    /// In the order of their ticks. One may begin at the tick at which the one before it ends.
    spans: Vec<Span>,
    actions: Vec<Actions>,
    environments: Vec<Offset>,
    /// Where the entries of the next tick begin.
    next_tick_at: Offset,
    /// Whether that tick has begun.
    is_in_tick: bool,
}

/// Consecutive ticks that follow from one save.
#[derive(Clone)]
struct Span {
    /// The tick of that save, and its checksum.
    first: (u64, u64),
    start: Offset,
    /// The tick of each later save, and its entry.
    keyframes: Vec<(u64, Offset)>,
    /// For each later tick, its first entry. A tick can have as few as 12 bytes in the file, so
    /// nothing else is kept for it.
    ticks: Vec<Offset>,
}

/// Where in the file an entry begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Offset(u32);

impl Offset {
    fn new(at: usize) -> Self {
        Self(at.try_into().expect("a file is within the limit"))
    }
}

impl Span {
    fn last(&self) -> u64 {
        self.first.0 + self.ticks.len() as u64
    }

    /// `None` for the span's first tick, which it does not run.
    fn tick(&self, tick: u64) -> Option<Offset> {
        self.ticks.get(usize::try_from(tick.checked_sub(self.first.0 + 1)?).ok()?).copied()
    }
}

/// Makes room for more items, with an error in place of an abort, and with little to spare.
pub(super) fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<(), ReplayError> {
    if list.capacity() - list.len() < more {
        list.try_reserve_exact(more + list.len() / 4).map_err(out_of_memory)?;
    }
    Ok(())
}

fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), ReplayError> {
    reserve(list, 1).map(|()| list.push(item))
}

/// Tells one run of a tick from another that has replaced it, even with the same checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RunId(Offset);

/// Identifies a span by the offset of its first save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SpanId(Offset);

/// The nearest save before a tick.
pub(crate) struct Save<'a> {
    pub(crate) span: SpanId,
    pub(crate) tick: u64,
    pub(crate) packed: &'a [u8],
    pub(crate) is_keyframe: bool,
}

impl Recording {
    /// Reads a file's contents. One that ends early, as after a crash, holds its whole ticks.
    ///
    /// # Errors
    /// If it is no recording, is damaged, has a later format, has more than 1 GiB, or does not fit
    /// in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        check_len(bytes)?;
        let mut copy = Vec::new();
        copy.try_reserve_exact(bytes.len()).map_err(out_of_memory)?;
        copy.extend_from_slice(bytes);
        Self::from_vec(copy)
    }

    pub(super) fn from_vec(mut bytes: Vec<u8>) -> Result<Self, ReplayError> {
        let announced = check_len(&bytes)?;
        let (mut recording, mut check, mut at) = (Self::new(), RunningCheck::default(), HEADER);
        while at < bytes.len() {
            let rest = &bytes[at..];
            match check.read(rest) {
                Ok(entry) => {
                    recording.index(entry.kind, entry.payload, at..at + entry.len)?;
                    at += entry.len;
                }
                Err(Unreadable::Cut) if announced != Some(bytes.len()) => break,
                // After a power cut, the end of a growing file can be zeros.
                Err(Unreadable::FailsAt(last))
                    if announced.is_none() && rest[last..].iter().all(|&byte| byte == 0) =>
                {
                    break;
                }
                Err(_) => return Err(damaged("fails its check", at)),
            }
        }
        bytes.truncate(at);
        bytes[..HEADER].copy_from_slice(&recording.bytes);
        recording.bytes = bytes;
        if recording.is_empty() { Err(ReplayError::Empty) } else { Ok(recording) }
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&frame::header(self.bytes.len() as u64), &self.bytes[HEADER..]].concat()
    }

    /// The tick that it starts from. That is 0, unless the game has loaded a save.
    pub fn first_tick(&self) -> u64 {
        self.spans.first().map_or(0, |span| span.first.0)
    }

    /// The last tick that ran to its end.
    pub fn last_tick(&self) -> u64 {
        self.spans.last().map_or(0, Span::last)
    }

    /// The tick after that one, if it began and never ended. It is where the game crashed.
    pub fn unfinished_tick(&self) -> Option<u64> {
        self.is_in_tick.then(|| self.last_tick() + 1)
    }

    /// The simulation's checksum at the end of a tick.
    pub fn checksum(&self, tick: u64) -> Option<u64> {
        let span = self.span_at(tick)?;
        if span.first.0 == tick { Some(span.first.1) } else { self.checksum_from(span.tick(tick)?) }
    }
}

/// Returns the length that the header announces.
fn check_len(file: &[u8]) -> Result<Option<usize>, ReplayError> {
    match frame::read_header(file)? {
        _ if file.len() > MAX_LEN => Err(frame::too_large()),
        Some(len) if file.len() > len => {
            Err(ReplayError::Corrupt(format!("it goes on after its {len} bytes")))
        }
        announced => Ok(announced),
    }
}

fn damaged(fault: &str, at: usize) -> ReplayError {
    ReplayError::Corrupt(format!("the entry at byte {at} {fault}"))
}

fn number_at(payload: &[u8], at: usize) -> Option<u64> {
    payload.get(at..)?.first_chunk().map(|bytes| u64::from_le_bytes(*bytes))
}

/// The tick with which the payload of the entry at `at` begins.
pub(super) fn tick_of(payload: &[u8], at: usize) -> Result<u64, ReplayError> {
    let tick = number_at(payload, 0).filter(|&tick| tick <= MAX_TICK);
    tick.ok_or_else(|| damaged("is out of place", at))
}

/// Writing.
impl Recording {
    /// A log without entries. Its first must be a `Start`.
    pub(super) fn new() -> Self {
        Self {
            bytes: frame::header(0),
            spans: Vec::new(),
            actions: Vec::new(),
            environments: Vec::new(),
            next_tick_at: Offset::new(HEADER),
            is_in_tick: false,
        }
    }

    fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The file so far, with the header of one that may grow.
    pub(crate) fn growing_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Adds an entry that has its framing already. After an error nothing has changed.
    pub(super) fn append(&mut self, framed: &[u8]) -> Result<(), ReplayError> {
        let (at, entry) = (self.bytes.len(), Entry::at(framed));
        reserve(&mut self.bytes, framed.len())?;
        self.index(entry.kind, entry.payload, at..at + framed.len())?;
        self.bytes.extend_from_slice(framed);
        Ok(())
    }

    /// Takes note of the last entry, which has these bytes of the file.
    fn index(
        &mut self,
        kind: Kind,
        payload: &[u8],
        bytes: Range<usize>,
    ) -> Result<(), ReplayError> {
        let (at, misplaced) =
            (Offset::new(bytes.start), || damaged("is out of place", bytes.start));
        let tick = || tick_of(payload, bytes.start);
        match (kind, self.is_in_tick, self.spans.last_mut()) {
            (Kind::Start, ..) => {
                let first = (tick()?, number_at(payload, 8).ok_or_else(misplaced)?);
                reserve(&mut self.spans, 1)?;
                self.drop_ticks_after(first.0);
                self.spans.pop_if(|span| span.first.0 == first.0);
                self.spans.push(Span {
                    first,
                    start: at,
                    keyframes: Vec::new(),
                    ticks: Vec::new(),
                });
            }
            (Kind::Rewind, ..) => {
                self.span_at(tick()?).ok_or_else(misplaced)?;
                self.drop_ticks_after(tick()?);
            }
            (Kind::End, true, Some(span)) => push(&mut span.ticks, self.next_tick_at)?,
            (Kind::Keyframe | Kind::LateKeyframe, false, Some(span)) => {
                let tick = if kind == Kind::Keyframe { span.last() } else { tick()? };
                let earliest = span.keyframes.last().map_or(span.first.0, |save| save.0);
                if !(earliest..=span.last()).contains(&tick) {
                    return Err(misplaced());
                }
                push(&mut span.keyframes, (tick, at))?;
            }
            (Kind::Actions, false, _) if self.actions.len() < MAX_INPUT_TYPES => {
                self.actions.push(Actions::decode(payload)?);
            }
            (Kind::Environment, false, Some(_)) => push(&mut self.environments, at)?,
            (Kind::Begin | Kind::Replace | Kind::Patch | Kind::Input, false, Some(_)) => {}
            _ => return Err(misplaced()),
        }
        if matches!(kind, Kind::Start | Kind::Rewind | Kind::End) {
            self.next_tick_at = Offset::new(bytes.end);
        }
        self.is_in_tick = kind == Kind::Begin;
        Ok(())
    }

    fn drop_ticks_after(&mut self, tick: u64) {
        self.spans.truncate(self.spans.partition_point(|span| span.first.0 <= tick));
        if let Some(span) = self.spans.last_mut() {
            span.ticks.truncate(usize::try_from(tick - span.first.0).unwrap_or(usize::MAX));
            span.keyframes.truncate(span.keyframes.partition_point(|save| save.0 <= tick));
        }
    }
}

/// Playing.
impl Recording {
    pub(crate) fn actions(&self) -> &[Actions] {
        &self.actions
    }

    /// Each environment that some of its ticks ran in. A recording of format 1 has none.
    pub(crate) fn environments(&self) -> impl Iterator<Item = Result<Environment, ReplayError>> {
        let entries = self.environments.iter().filter_map(|&at| self.entries_from(at).next());
        entries.map(|entry| decode_environment(entry.payload))
    }

    /// The last tick that can be run, whether or not it ends.
    pub(crate) fn end(&self) -> u64 {
        self.unfinished_tick().unwrap_or(self.last_tick())
    }

    pub(crate) fn no_such_tick(&self, tick: u64) -> ReplayError {
        ReplayError::NoSuchTick { tick, recorded: self.first_tick()..=self.end() }
    }

    /// The ticks from `from` to `to` that the game has run, which leaves out those that it jumped to.
    pub(crate) fn run_ticks(&self, from: u64, to: u64) -> impl Iterator<Item = u64> {
        let whole =
            self.spans.iter().flat_map(move |it| from.max(it.first.0 + 1)..=to.min(it.last()));
        whole.chain(self.unfinished_tick().filter(|tick| (from..=to).contains(tick)))
    }

    /// The earliest tick from which the game ran to `tick` without jumping over any.
    pub(crate) fn unbroken_since(&self, tick: u64) -> u64 {
        let earlier = self.spans.iter().rev().filter(|span| span.first.0 <= tick);
        earlier.fold(tick, |since, span| if span.last() >= since { span.first.0 } else { since })
    }

    /// The span that holds the end of a tick.
    fn span_at(&self, tick: u64) -> Option<&Span> {
        let span = self.spans[..self.spans.partition_point(|it| it.first.0 <= tick)].last();
        span.filter(|span| tick <= span.last())
    }

    pub(crate) fn run_id(&self, tick: u64) -> Option<RunId> {
        self.span_at(tick).map(|span| RunId(span.tick(tick).unwrap_or(span.start)))
    }

    /// The latest save from which `tick` can be reached.
    pub(crate) fn save_before(&self, tick: u64) -> Result<Save<'_>, ReplayError> {
        let span = self.span_at(tick).ok_or_else(|| self.no_such_tick(tick))?;
        let earlier = &span.keyframes[..span.keyframes.partition_point(|save| save.0 <= tick)];
        let (tick, at) = earlier.last().copied().unwrap_or((span.first.0, span.start));
        Ok(self.save_at(at, tick, SpanId(span.start)))
    }

    /// The save with which the span of `tick` begins.
    pub(crate) fn start_before(&self, tick: u64) -> Result<Save<'_>, ReplayError> {
        let span = self.span_at(tick).ok_or_else(|| self.no_such_tick(tick))?;
        Ok(self.save_at(span.start, span.first.0, SpanId(span.start)))
    }

    /// The save with which the recorder began, even if a later one has replaced it.
    pub(crate) fn first_save(&self) -> Save<'_> {
        let mut at = HEADER;
        let entries = self.entries_from(Offset::new(HEADER));
        entries.take_while(|entry| entry.kind != Kind::Start).for_each(|entry| at += entry.len);
        let tick = number_at(Entry::at(&self.bytes[at..]).payload, 0).expect("it is in the index");
        self.save_at(Offset::new(at), tick, SpanId(Offset::new(at)))
    }

    fn save_at(&self, at: Offset, tick: u64, span: SpanId) -> Save<'_> {
        let entry = self.entries_from(at).next().expect("it is in the index");
        // The save follows a `Start`'s tick and checksum, and a late keyframe's tick.
        let (packed, is_keyframe) = match entry.kind {
            Kind::Start => (&entry.payload[16..], false),
            Kind::LateKeyframe => (&entry.payload[8..], true),
            _ => (entry.payload, true),
        };
        Save { span, tick, packed, is_keyframe }
    }

    /// Whether the game has gone back to the tick before this one, and has not simply run it.
    pub(crate) fn follows_rewind(&self, tick: u64) -> bool {
        let Some(earlier) = self.first_entry_of(tick - 1) else { return false };
        let mut end = earlier.0 as usize;
        self.entries_from(earlier)
            .inspect(|entry| end += entry.len)
            .find(|it| it.kind == Kind::End);
        self.first_entry_of(tick) != Some(Offset::new(end))
    }

    /// Every entry, with those of the ticks that have been replaced.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Kind, &[u8])> {
        self.entries_from(Offset::new(HEADER)).map(|entry| (entry.kind, entry.payload))
    }

    fn entries_from(&self, at: Offset) -> impl Iterator<Item = Entry<'_>> {
        let mut rest = &self.bytes[at.0 as usize..];
        std::iter::from_fn(move || {
            let entry = (!rest.is_empty()).then(|| Entry::at(rest))?;
            rest = &rest[entry.len..];
            Some(entry)
        })
    }

    /// The checksum of the tick whose first entry is given, unless it never ended.
    fn checksum_from(&self, at: Offset) -> Option<u64> {
        number_at(self.entries_from(at).find(|entry| entry.kind == Kind::End)?.payload, 0)
    }

    fn first_entry_of(&self, tick: u64) -> Option<Offset> {
        if self.unfinished_tick() == Some(tick) {
            return Some(self.next_tick_at);
        }
        self.spans[..self.spans.partition_point(|it| it.first.0 < tick)].last()?.tick(tick)
    }

    /// The entries that come before a tick begins, and the checksum that it should end with.
    pub(crate) fn run_of(
        &self,
        tick: u64,
    ) -> Result<(impl Iterator<Item = Entry<'_>>, Option<u64>), ReplayError> {
        let at = self.first_entry_of(tick).ok_or_else(|| self.no_such_tick(tick))?;
        let entries = self.entries_from(at).take_while(|entry| entry.kind != Kind::Begin);
        Ok((entries, self.checksum_from(at)))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("ticks", &(self.first_tick()..=self.last_tick()))
            .field("bytes", &self.bytes.len())
            .finish_non_exhaustive()
    }
}
