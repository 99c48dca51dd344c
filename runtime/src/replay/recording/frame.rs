//! The header of a recording, and the framing of its entries. `docs/recording-format.md` specifies
//! them.
//!
//! A file must be readable when it ends anywhere, and yet damage must not pass for an early end. So
//! every entry ends with a check, and so does every length: 16 bits of the CRC-32 of all entries so
//! far. Damage that slips past one check therefore fails the following ones.

use super::ReplayError;

/// The first byte is no text, and the last two are spoiled by a transfer that converts newlines.
const MAGIC: [u8; 8] = *b"\x89TWRC\x1a\r\n";
/// The format that this build writes.
const FORMAT: u32 = 3;
pub(super) const HEADER: usize = 24;
/// The most bytes in a recording.
pub(super) const MAX_LEN: usize = 1 << 30;
/// The most bytes that framing adds to a payload.
pub(super) const MAX_FRAMING: usize = 9;
/// How many of those come before the payload.
pub(super) const BEFORE_PAYLOAD: usize = 7;

/// The first byte of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The next tick begins. It is this one byte, which the next entry's check covers.
    Begin = 1,
    /// That tick has ended, with this checksum.
    End,
    /// The recording goes on from this tick and this save, in place of any later ticks.
    Start,
    /// The state after the last tick, which only makes seeking faster. Only older formats have it.
    Keyframe,
    /// Before the next tick, the simulation is replaced by this save.
    Replace,
    /// Before the next tick, these values are overwritten.
    Patch,
    /// The input of the next tick, where it is not what the last one implies.
    Input,
    /// Names a type of input, and its actions.
    Actions,
    /// The recording goes on from an earlier tick of its own, in place of the later ones.
    Rewind,
    /// The fingerprints of the maths, the constants and the assets, from the next tick on.
    Environment,
    /// A keyframe of this tick, which may be an earlier one than the last.
    LateKeyframe,
}

impl Kind {
    fn of(byte: u8) -> Option<Self> {
        use Kind::{
            Actions, Begin, End, Environment, Input, Keyframe, LateKeyframe, Patch, Replace,
            Rewind, Start,
        };
        let all = [
            Begin,
            End,
            Start,
            Keyframe,
            Replace,
            Patch,
            Input,
            Actions,
            Rewind,
            Environment,
            LateKeyframe,
        ];
        all.get(usize::from(byte).checked_sub(1)?).copied()
    }
}

/// `len` is that of the whole file, or 0 for a file that may still grow.
pub(super) fn header(len: u64) -> Vec<u8> {
    header_of(FORMAT, len)
}

fn header_of(format: u32, len: u64) -> Vec<u8> {
    let mut header = [&MAGIC[..], &format.to_le_bytes(), &len.to_le_bytes()].concat();
    header.extend(crc32fast::hash(&header).to_le_bytes());
    header
}

pub(super) fn too_large() -> ReplayError {
    ReplayError::TooLarge(format!("a recording can have at most {MAX_LEN} bytes"))
}

/// The length that the header announces; `None` for a file that was written as it grew.
pub(super) fn read_header(file: &[u8]) -> Result<Option<usize>, ReplayError> {
    if !file.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
        return Err(ReplayError::NotARecording);
    }
    let start: &[u8; HEADER] = file.first_chunk().ok_or(ReplayError::Empty)?;
    let format = u32::from_le_bytes(std::array::from_fn(|at| start[8 + at]));
    let len = u64::from_le_bytes(std::array::from_fn(|at| start[12 + at]));
    if format > FORMAT {
        return Err(ReplayError::NewerFormat(format));
    }
    if format == 0 || header_of(format, len) != start {
        return Err(ReplayError::Corrupt("its header fails its check".to_owned()));
    }
    let len = usize::try_from(len).ok().filter(|&len| len <= MAX_LEN).ok_or_else(too_large)?;
    Ok(Some(len).filter(|&len| len > 0))
}

/// The CRC-32 of all entries so far, without their checks.
#[derive(Clone, Default)]
pub(super) struct RunningCheck(crc32fast::Hasher);

impl RunningCheck {
    fn add(&mut self, bytes: &[u8]) -> [u8; 2] {
        self.0.update(bytes);
        let [low, high, ..] = self.0.clone().finalize().to_le_bytes();
        [low, high]
    }

    /// Appends an entry to `file`.
    pub(super) fn write(&mut self, file: &mut Vec<u8>, kind: Kind, payload: &[u8]) {
        let mut unchecked = file.len();
        file.push(kind as u8);
        match kind {
            Kind::Begin => return self.0.update(&[kind as u8]),
            Kind::End => {}
            _ => {
                file.extend(
                    u32::try_from(payload.len()).expect("it is within the limit").to_le_bytes(),
                );
                file.extend(self.add(&file[unchecked..]));
                unchecked = file.len();
            }
        }
        file.extend_from_slice(payload);
        file.extend(self.add(&file[unchecked..]));
    }

    /// Reads and checks the entry at the start of `rest`. The check advances only if that succeeds.
    pub(super) fn read<'a>(&mut self, rest: &'a [u8]) -> Result<Entry<'a>, Unreadable> {
        let mut next = self.clone();
        let mut verify = |from: usize, to: usize| match rest.get(to..to + 2) {
            None => Err(Unreadable::Cut),
            Some(check) if check == next.add(&rest[from..to]) => Ok(()),
            Some(_) => Err(Unreadable::FailsAt(to + 1)),
        };
        match Kind::of(*rest.first().ok_or(Unreadable::Cut)?).ok_or(Unreadable::FailsAt(0))? {
            Kind::Begin => next.0.update(&rest[..1]),
            Kind::End => verify(0, 9)?,
            _ => {
                verify(0, 5)?;
                verify(BEFORE_PAYLOAD, BEFORE_PAYLOAD + payload_len(rest).min(MAX_LEN))?;
            }
        }
        *self = next;
        Ok(Entry::at(rest))
    }
}

pub(super) enum Unreadable {
    /// The bytes end within the entry.
    Cut,
    /// The entry is wrong, as the bytes up to this offset show.
    FailsAt(usize),
}

fn payload_len(entry: &[u8]) -> usize {
    u32::from_le_bytes(std::array::from_fn(|at| entry[1 + at])) as usize
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) kind: Kind,
    pub(crate) payload: &'a [u8],
    /// With its framing.
    pub(super) len: usize,
}

impl<'a> Entry<'a> {
    /// The entry at the start of `rest`, which has been checked before.
    pub(super) fn at(rest: &'a [u8]) -> Self {
        let kind = Kind::of(rest[0]).expect("it has been checked");
        let (payload, len) = match kind {
            Kind::Begin => (&rest[..0], 1),
            Kind::End => (&rest[1..9], 11),
            _ => (&rest[BEFORE_PAYLOAD..][..payload_len(rest)], payload_len(rest) + MAX_FRAMING),
        };
        Self { kind, payload, len }
    }
}
