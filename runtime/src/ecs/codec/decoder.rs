//! Reads numbers, names and values from untrusted bytes.

use rustc_hash::FxHashSet;

use super::packed::PackedList;
use super::{Fault, FaultKind, Form, LONGEST_NAME, MOST_DEPTH, MOST_NAMES, NEW_NAME, tag, within};
use crate::ecs::entity::{Entity, EntityMap};

/// Reads a save's body: the unread bytes, and the names and entities met so far.
#[derive(Debug)]
pub struct Decoder<'de> {
    pub(super) rest: &'de [u8],
    /// Inside a packed list, `rest` begins with a number and not with a tag.
    pub(super) packed: Option<PackedList>,
    /// The number of bytes that were unread when a value was last given to a type.
    pub(super) offered: usize,
    names: Vec<&'de str>,
    pub(super) depth: usize,
    /// The bytes of memory that the decoded values may take; `spent` is what they have taken.
    limit: usize,
    pub(super) spent: usize,
    pub(super) form: Form,
    /// Whether a number beyond the range of `f32` was read by a type that did not say what it wanted.
    pub(crate) may_have_overflowed: bool,
    pub(super) fields: FieldCheck<'de>,
    /// The version of the type that is being read.
    pub(crate) version: u32,
    /// The entities of the tables read so far.
    pub(crate) living: EntityMap<()>,
}

/// What a decoder notes about the values of one type, for `fields.rs`. A position
/// is the number of bytes after it.
#[derive(Debug, Default)]
pub(super) struct FieldCheck<'de> {
    pub(super) is_on: bool,
    /// The fields that the game has agreed to lose.
    pub(super) discarded: Vec<String>,
    /// The name of the latest field of a record, and the position of its value.
    pub(super) latest: (&'de str, usize),
    /// The positions of the values that the type has skipped.
    pub(super) skipped: Vec<usize>,
    /// Whether serde may have copied fields to its buffer.
    pub(super) is_buffered: bool,
    /// The position of the field that is being probed.
    pub(super) probed: Option<usize>,
    /// Whether the type was given the stand-in for the probed field. It is not given it if it reads
    /// the field without a buffer.
    pub(super) has_read_nonsense: bool,
    /// The paths of the fields that a probe has shown to be read, as under an `alias`.
    pub(super) known_read: FxHashSet<u64>,
}

/// A point that a decoder can go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark<'de> {
    pub(super) rest: &'de [u8],
    pub(super) names: usize,
    pub(super) spent: usize,
}

impl<'de> Decoder<'de> {
    pub(crate) fn new(rest: &'de [u8], limit: usize) -> Self {
        Self {
            rest,
            packed: None,
            offered: usize::MAX,
            names: Vec::new(),
            depth: 0,
            limit,
            spent: 0,
            form: Form::Compact,
            may_have_overflowed: false,
            fields: FieldCheck::default(),
            version: 1,
            living: EntityMap::default(),
        }
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark<'de> {
        Mark { rest: self.rest, names: self.names.len(), spent: self.spent }
    }

    pub(super) fn rewind(&mut self, to: Mark<'de>) {
        (self.rest, self.packed, self.spent) = (to.rest, None, to.spent);
        self.names.truncate(to.names);
    }

    /// Whether the next value is `()`, `None`, or a text or a collection with nothing in it.
    pub(super) fn is_next_empty(&self) -> bool {
        self.packed.is_none()
            && matches!(
                self.rest,
                [tag::UNIT | tag::NONE, ..]
                    | [tag::TEXT | tag::BYTES, 0, ..]
                    | [tag::LIST | tag::MAP | tag::RECORD, tag::END, ..]
            )
    }

    #[doc(hidden)]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Reads the id of an entity that the save must hold.
    pub(crate) fn living(&mut self) -> Result<Entity, Fault> {
        let entity = self.read()?;
        let dead =
            || Fault::corrupt(format_args!("it names entity {entity:?}, which is not alive"));
        self.living.get(entity).map(|()| entity).ok_or_else(dead)
    }

    /// Reads a list, whose values `items` must read to the last.
    pub(crate) fn list<T>(
        &mut self,
        items: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if self.byte()? != tag::LIST {
            return Err(Fault::corrupt("a list is missing"));
        }
        let value = items(self)?;
        self.end().map(|()| value)
    }

    /// Whether the open list, map or record goes on.
    #[inline]
    pub(crate) fn has_more(&self) -> bool {
        match self.packed {
            None => self.rest.first() != Some(&tag::END),
            Some(list) => self.remaining() > list.end,
        }
    }

    #[inline]
    pub(super) fn end(&mut self) -> Result<(), Fault> {
        if self.has_more() {
            return Err(self.goes_on());
        }
        if self.packed.take().is_none() {
            self.byte()?;
        }
        Ok(())
    }

    #[cold]
    fn goes_on(&self) -> Fault {
        if self.rest.is_empty() {
            return Self::ended();
        }
        Fault::new(FaultKind::Type, "a value has more parts than its type")
    }

    /// Counts `count` values of `T` against the memory limit. Call it before allocating them.
    #[inline]
    pub(crate) fn spend<T>(&mut self, count: usize) -> Result<(), Fault> {
        self.spend_bytes(count.saturating_mul(size_of::<T>()))
    }

    #[inline]
    pub(super) fn spend_bytes(&mut self, bytes: usize) -> Result<(), Fault> {
        self.spent = self.spent.saturating_add(bytes);
        within(self.spent, self.limit, "bytes of values, which is the `save_limit`").map(drop)
    }

    #[inline]
    pub(crate) fn remaining(&self) -> usize {
        self.rest.len()
    }

    #[cold]
    pub(super) fn ended() -> Fault {
        Fault::corrupt("it announces more than it holds")
    }

    #[inline]
    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (array, rest) = self.rest.split_first_chunk().ok_or_else(Self::ended)?;
        self.rest = rest;
        Ok(*array)
    }

    #[inline]
    pub(super) fn byte(&mut self) -> Result<u8, Fault> {
        self.array().map(|[byte]| byte)
    }

    /// The tag of the next value, if it has one.
    #[inline]
    pub(super) fn peek(&self) -> Option<u8> {
        if self.packed.is_some() { None } else { self.rest.first().copied() }
    }

    #[inline]
    pub(crate) fn number<T: TryFrom<u128>>(&mut self) -> Result<T, Fault> {
        let first = self.byte()?;
        let number = if first < 0x80 { Some(first.into()) } else { self.long_number(first)? };
        let fitting = number.and_then(|number| T::try_from(number).ok());
        fitting.ok_or_else(|| Fault::corrupt("a number is out of range"))
    }

    fn long_number(&mut self, first: u8) -> Result<Option<u128>, Fault> {
        let mut number = u128::from(first & 0x7f);
        for shift in (7..u128::BITS).step_by(7) {
            let byte = self.byte()?;
            let bits = u128::from(byte & 0x7f);
            number |= bits << shift;
            if byte < 0x80 {
                return Ok((bits.leading_zeros() >= shift).then_some(number));
            }
        }
        Ok(None)
    }

    /// Reads the length of a sequence. Each item takes at least a byte, which bounds it.
    pub(crate) fn count(&mut self) -> Result<usize, Fault> {
        Some(self.number()?).filter(|&count| count <= self.rest.len()).ok_or_else(Self::ended)
    }

    pub(super) fn blob(&mut self) -> Result<&'de [u8], Fault> {
        let len = self.count()?;
        self.rest.split_off(..len).ok_or_else(Self::ended)
    }

    pub(super) fn text(&mut self) -> Result<&'de str, Fault> {
        str::from_utf8(self.blob()?).map_err(|_| Fault::corrupt("some text is not UTF-8"))
    }

    #[inline]
    pub(crate) fn name(&mut self) -> Result<&'de str, Fault> {
        match self.number::<usize>()? {
            NEW_NAME => self.new_name(),
            number => (self.names.get(number.wrapping_sub(NEW_NAME + 1)).copied())
                .ok_or_else(|| Fault::corrupt("a name is used before it is spelled out")),
        }
    }

    #[cold]
    fn new_name(&mut self) -> Result<&'de str, Fault> {
        let name = self.text()?;
        within(name.len(), LONGEST_NAME, "bytes in one name")?;
        within(self.names.len() + 1, MOST_NAMES, "names")?;
        self.names.push(name);
        Ok(name)
    }

    /// Goes one level deeper, until [`leave`](Self::leave).
    #[inline]
    pub(super) fn enter(&mut self) -> Result<(), Fault> {
        self.depth = within(self.depth + 1, MOST_DEPTH, "levels of nesting")?;
        Ok(())
    }

    #[inline]
    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    pub(super) fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.enter()?;
        let value = read(self);
        self.leave();
        value
    }
}
