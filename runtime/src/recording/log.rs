//! The bytes of a recording, and the index that finds a tick in them.
//!
//! A game can go back in time, by a restore or a load. The log keeps what was written, and the index
//! lets the later entries replace the ticks that they overlap. So each tick means one thing.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::ReplayError;
use super::frame::{self, Entry, HEADER, Kind, MAX_FRAMING, MAX_LEN, RunningCheck, Unreadable};
use super::payload::Actions;
use crate::save::{SaveError, file};

/// A later tick is refused, so that no sum of ticks can overflow.
const MAX_TICK: u64 = 1 << 62;
const MAX_INPUT_TYPES: usize = 1024;
/// A `Start` entry has its tick and its checksum before its save.
const START_PREFIX: usize = 16;

/// A game from some tick on: each tick's input, orders and checksum, the changes made between
/// ticks, and a save now and then. [`Replay`](crate::replay::Replay) plays it.
#[derive(Clone)]
pub struct Recording {
    /// The file, with the header of one that may grow.
    bytes: Vec<u8>,
    check: RunningCheck,
    /// In the order of their ticks. One may begin at the tick at which the one before it ends.
    spans: Vec<Span>,
    actions: Vec<Actions>,
    /// Where the entries of the next tick begin.
    next_tick_at: usize,
    /// Whether that tick has begun.
    is_in_tick: bool,
}

/// Consecutive ticks that follow from one save.
#[derive(Clone)]
struct Span {
    /// The tick of that save, and its checksum.
    first: (u64, u64),
    /// The tick of each save, and the offset of its entry.
    saves: Vec<(u64, usize)>,
    /// For each later tick, the offset of its first entry, and its checksum.
    ticks: Vec<(usize, u64)>,
}

impl Span {
    fn last(&self) -> u64 {
        self.first.0 + self.ticks.len() as u64
    }

    /// `None` for the span's first tick, which it does not run.
    fn tick(&self, tick: u64) -> Option<(usize, u64)> {
        self.ticks.get(usize::try_from(tick.checked_sub(self.first.0 + 1)?).ok()?).copied()
    }
}

/// Identifies a span by the offset of its first save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SpanId(usize);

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
    /// If it is no recording, is damaged, has a later format, or has more than 1 GiB.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        let announced = frame::read_header(bytes)?;
        match announced {
            _ if bytes.len() > MAX_LEN => return Err(frame::too_large()),
            Some(len) if bytes.len() > len => {
                return Err(ReplayError::Corrupt(format!("it goes on after its {len} bytes")));
            }
            _ => {}
        }
        let mut recording = Self::new();
        let mut rest = &bytes[HEADER..];
        while !rest.is_empty() {
            let at = bytes.len() - rest.len();
            match recording.check.read(rest) {
                Ok(entry) => {
                    recording.bytes.extend(&rest[..entry.len]);
                    rest = &rest[entry.len..];
                    recording.index(entry.kind, entry.payload, at)?;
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
        if recording.spans.is_empty() { Err(ReplayError::Empty) } else { Ok(recording) }
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&frame::header(self.bytes.len() as u64), &self.bytes[HEADER..]].concat()
    }

    /// Reads a file, and of one that is too large or no recording only the header.
    ///
    /// # Errors
    /// As for [`from_bytes`](Self::from_bytes), or if the file cannot be read.
    pub fn read_from(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let failed = |error| ReplayError::io(path.as_ref(), &error);
        let (file, mut bytes) = (File::open(&path).map_err(failed)?, Vec::new());
        (&file).take(HEADER as u64).read_to_end(&mut bytes).map_err(failed)?;
        let most = frame::read_header(&bytes)?.unwrap_or(MAX_LEN);
        if file.metadata().map_err(failed)?.len() > MAX_LEN as u64 {
            return Err(frame::too_large());
        }
        file.take(most as u64).read_to_end(&mut bytes).map_err(failed)?;
        Self::from_bytes(&bytes)
    }

    /// Writes a file. Whatever goes wrong, the path holds the whole old file or the whole new one.
    ///
    /// # Errors
    /// If the file cannot be written. Its folder must exist.
    pub fn write_to(&self, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        file::write(path.as_ref(), &self.to_bytes()).map_err(|error| match error {
            SaveError::Io { path, kind, cause } => ReplayError::Io { path, kind, cause },
            other => other.into(),
        })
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
        let span = self.spans[..self.spans.partition_point(|it| it.first.0 <= tick)].last()?;
        if span.first.0 == tick { Some(span.first.1) } else { span.tick(tick).map(|it| it.1) }
    }
}

fn damaged(fault: &str, at: usize) -> ReplayError {
    ReplayError::Corrupt(format!("the entry at byte {at} {fault}"))
}

fn number_at(payload: &[u8], at: usize) -> Option<u64> {
    payload.get(at..)?.first_chunk().map(|bytes| u64::from_le_bytes(*bytes))
}

/// Writing.
impl Recording {
    /// A log without entries. Its first must be a `Start`.
    pub(crate) fn new() -> Self {
        Self {
            bytes: frame::header(0),
            check: RunningCheck::default(),
            spans: Vec::new(),
            actions: Vec::new(),
            next_tick_at: HEADER,
            is_in_tick: false,
        }
    }

    /// The file so far, with the header of one that may grow.
    pub(crate) fn growing_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn append(&mut self, kind: Kind, payload: &[u8]) -> Result<(), ReplayError> {
        let at = self.bytes.len();
        // A tick that begins must have room to end, or it would look like a crash.
        if at + payload.len() + 3 * MAX_FRAMING > MAX_LEN && kind != Kind::End {
            return Err(frame::too_large());
        }
        self.check.write(&mut self.bytes, kind, payload);
        self.index(kind, payload, at)
    }

    /// Takes note of the last entry, which is at the offset `at`.
    fn index(&mut self, kind: Kind, payload: &[u8], at: usize) -> Result<(), ReplayError> {
        let misplaced = || damaged("is out of place", at);
        let tick = || number_at(payload, 0).filter(|&tick| tick <= MAX_TICK).ok_or_else(misplaced);
        match (kind, self.is_in_tick, self.spans.last_mut()) {
            (Kind::Start, ..) => {
                let first = (tick()?, number_at(payload, 8).ok_or_else(misplaced)?);
                self.drop_ticks_after(first.0);
                self.spans.pop_if(|span| span.first.0 == first.0);
                self.spans.push(Span { first, saves: vec![(first.0, at)], ticks: Vec::new() });
            }
            (Kind::Rewind, ..) => {
                self.checksum(tick()?).ok_or_else(misplaced)?;
                self.drop_ticks_after(tick()?);
            }
            (Kind::End, true, Some(span)) => {
                span.ticks.push((self.next_tick_at, number_at(payload, 0).ok_or_else(misplaced)?));
            }
            (Kind::Keyframe, false, Some(span)) => span.saves.push((span.last(), at)),
            (Kind::Actions, false, _) if self.actions.len() < MAX_INPUT_TYPES => {
                self.actions.push(Actions::decode(payload)?);
            }
            (Kind::Begin | Kind::Replace | Kind::Patch | Kind::Input, false, Some(_)) => {}
            _ => return Err(misplaced()),
        }
        if matches!(kind, Kind::Start | Kind::Rewind | Kind::End) {
            self.next_tick_at = self.bytes.len();
        }
        self.is_in_tick = kind == Kind::Begin;
        Ok(())
    }

    fn drop_ticks_after(&mut self, tick: u64) {
        self.spans.truncate(self.spans.partition_point(|span| span.first.0 <= tick));
        if let Some(span) = self.spans.last_mut() {
            span.ticks.truncate(usize::try_from(tick - span.first.0).unwrap_or(usize::MAX));
            span.saves.truncate(span.saves.partition_point(|save| save.0 <= tick));
        }
    }
}

/// Playing.
impl Recording {
    pub(crate) fn actions(&self) -> &[Actions] {
        &self.actions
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
    #[cfg(feature = "inspector")]
    pub(crate) fn unbroken_since(&self, tick: u64) -> u64 {
        let earlier = self.spans.iter().rev().filter(|span| span.first.0 <= tick);
        earlier.fold(tick, |since, span| if span.last() >= since { span.first.0 } else { since })
    }

    /// The latest save from which `tick` can be reached.
    pub(crate) fn save_before(&self, tick: u64) -> Result<Save<'_>, ReplayError> {
        let span = self.spans[..self.spans.partition_point(|it| it.first.0 <= tick)].last();
        let span =
            span.filter(|span| tick <= span.last()).ok_or_else(|| self.no_such_tick(tick))?;
        let (tick, at) = span.saves[span.saves.partition_point(|save| save.0 <= tick) - 1];
        let entry = Entry::at(&self.bytes[at..]);
        let is_keyframe = entry.kind == Kind::Keyframe;
        let packed = &entry.payload[if is_keyframe { 0 } else { START_PREFIX }..];
        Ok(Save { span: SpanId(span.saves[0].1), tick, packed, is_keyframe })
    }

    /// The offset of a tick's first entry and, if it ended, the checksum that running it gave.
    fn find_run(&self, tick: u64) -> Option<(usize, Option<u64>)> {
        if self.unfinished_tick() == Some(tick) {
            return Some((self.next_tick_at, None));
        }
        let span = self.spans[..self.spans.partition_point(|it| it.first.0 < tick)].last()?;
        span.tick(tick).map(|(at, checksum)| (at, Some(checksum)))
    }

    /// The entries that come before a tick begins, and the checksum that it should end with.
    pub(crate) fn run_of(
        &self,
        tick: u64,
    ) -> Result<(impl Iterator<Item = Entry<'_>>, Option<u64>), ReplayError> {
        let (mut at, checksum) = self.find_run(tick).ok_or_else(|| self.no_such_tick(tick))?;
        let entries = std::iter::from_fn(move || {
            let entry = Entry::at(&self.bytes[at..]);
            at += entry.len;
            Some(entry).filter(|entry| entry.kind != Kind::Begin)
        });
        Ok((entries, checksum))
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
