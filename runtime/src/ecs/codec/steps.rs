//! The steps by which `de.rs` reads a value, with the checks of the limits.
//!
//! None is generic, so a game compiles none of them for its own types.

use super::fields::NONSENSE;
use super::packed::{PackedList, Packing};
use super::scalar::Scalar;
use super::token::Token;
use super::{Decoder, Fault, FaultKind, Form, Mark, overflows_f32, tag};

impl<'bytes> Decoder<'bytes> {
    /// Reads the next token for a type. Unless it is a scalar, a call of [`leave`](Self::leave) or
    /// [`close`](Self::close) must follow.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn begin(&mut self) -> Result<Token<'bytes>, Fault> {
        // The most common tokens, which the caller's `match` can then be merged with.
        let token = match self.peek() {
            Some(tag::LIST) => Token::List,
            Some(tag::RECORD) => Token::Record,
            Some(tag::SOME) => Token::Some,
            Some(tag::NONE) => Token::Scalar(Scalar::None),
            _ => return self.begin_other(),
        };
        self.rest = &self.rest[1..];
        if !matches!(token, Token::Scalar(_)) {
            self.enter()?;
        }
        Ok(token)
    }

    fn begin_other(&mut self) -> Result<Token<'bytes>, Fault> {
        let token = self.token()?;
        match token {
            Token::Scalar(Scalar::F64(number)) => self.may_have_overflowed |= overflows_f32(number),
            Token::Scalar(Scalar::Text(text) | Scalar::Name(text)) => {
                self.spend_bytes(text.len())?;
            }
            Token::Scalar(Scalar::Bytes(bytes)) => self.spend_bytes(bytes.len())?,
            Token::Scalar(_) => {}
            Token::Some | Token::List | Token::Map | Token::Record => self.enter()?,
        }
        Ok(token)
    }

    /// Like `begin`, for a type that has not said what it wants. That is how serde fills its buffer,
    /// in `tag` and `untagged`.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn begin_any(&mut self) -> Result<Token<'bytes>, Fault> {
        if self.fields.probed == Some(self.remaining()) {
            self.fields.has_read_nonsense = true;
            self.skip()?;
            return Ok(Token::Scalar(Scalar::Bytes(NONSENSE)));
        }
        self.fields.is_buffered |= matches!(self.peek(), Some(tag::MAP | tag::RECORD));
        self.begin()
    }

    /// Like `begin`, for a type that wants a map.
    pub(super) fn begin_map(&mut self) -> Result<Token<'bytes>, Fault> {
        if self.peek() == Some(tag::MAP) { self.begin() } else { self.begin_any() }
    }

    /// Like `begin`, for a type that wants an `f32`.
    pub(super) fn begin_f32(&mut self) -> Result<Token<'bytes>, Fault> {
        match self.begin_any()? {
            Token::Scalar(Scalar::F64(number)) if overflows_f32(number) => Err(Fault::beyond_f32()),
            token => Ok(token),
        }
    }

    /// Reads the next value if it is an integer from 0 to 16,383, as most are.
    #[inline]
    pub(super) fn small(&mut self) -> Option<u64> {
        let (number, rest) = match (self.packed, self.rest) {
            (None, [byte @ tag::SMALL..=0xff, rest @ ..]) => (u64::from(byte - tag::SMALL), rest),
            (None, [tag::NATURAL, low @ 0x80..=0xff, high @ 0..0x80, rest @ ..]) => {
                (u64::from(low - 0x80) | u64::from(*high) << 7, rest)
            }
            (Some(PackedList { packing: Packing::U8, .. }), [byte, rest @ ..]) => {
                (u64::from(*byte), rest)
            }
            _ => return None,
        };
        self.rest = rest;
        Some(number)
    }

    /// Reads the next value if it is a float with this tag, or with this packing.
    #[inline]
    pub(super) fn float<const N: usize>(&mut self, tag: u8, packing: Packing) -> Option<[u8; N]> {
        let after_tag = match (self.packed, self.rest) {
            (None, [first, rest @ ..]) if *first == tag => rest,
            (Some(list), rest) if list.packing == packing => rest,
            _ => return None,
        };
        let (float, rest) = after_tag.split_first_chunk()?;
        self.rest = rest;
        Some(*float)
    }

    /// Notes that the next value is about to be given to a type, which may not read it.
    #[inline]
    pub(super) fn offer(&mut self) {
        self.offered = self.remaining();
    }

    /// Skips the value that was offered last, if its type has read nothing.
    #[inline]
    pub(super) fn skip_unread(&mut self) -> Result<(), Fault> {
        if self.offered == self.remaining() { self.skip() } else { Ok(()) }
    }

    /// Goes to the next part of the open value, which takes `size` bytes of the memory limit. Returns
    /// whether there is one.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn next_part(&mut self, size: usize) -> Result<bool, Fault> {
        self.skip_unread()?;
        if !self.has_more() {
            return Ok(false);
        }
        self.offer();
        if size > 0 {
            self.spend_bytes(size)?;
        }
        Ok(true)
    }

    /// Goes to the value of the key that was read last. A record's value has been offered with its name.
    pub(super) fn next_entry_value(&mut self, size: usize, is_record: bool) -> Result<(), Fault> {
        if !is_record {
            self.skip_unread()?;
            self.offer();
        }
        self.spend_bytes(size)
    }

    /// Reads the name of the open record's next field, and offers its value.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn next_field(&mut self) -> Result<Option<&'bytes str>, Fault> {
        if !self.next_part(0)? {
            return Ok(None);
        }
        let name = self.name()?;
        self.fields.latest = (name, self.remaining());
        self.offer();
        Ok(Some(name))
    }

    /// Like `next_field`, for a map that is read as a struct. `flatten` writes a struct as a map.
    pub(super) fn next_flattened_field(&mut self) -> Result<Option<&'bytes str>, Fault> {
        if !self.next_part(0)? {
            return Ok(None);
        }
        self.fields.is_buffered = true;
        let Token::Scalar(Scalar::Text(name) | Scalar::Name(name)) = self.token()? else {
            self.leave_packed();
            return Err(Fault::new(FaultKind::Type, "a key of a map is not the name of a field"));
        };
        self.offer();
        Ok(Some(name))
    }

    /// Reads the name of a variant, if one comes next, and whether it has data. Data is offered, and
    /// must be followed by a call of `close`.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn begin_variant(&mut self) -> Result<Option<(&'bytes str, bool)>, Fault> {
        let Some(kind @ (tag::NAME | tag::RECORD)) = self.peek() else { return Ok(None) };
        self.byte()?;
        let (name, has_data) = (self.name()?, kind == tag::RECORD);
        if has_data {
            self.enter()?;
            self.offer();
        }
        Ok(Some((name, has_data)))
    }

    /// Ends a list, a map or a record. Only if its type `has_succeeded` must it have been read to its end.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn close(&mut self, has_succeeded: bool) -> Result<(), Fault> {
        let closed =
            if has_succeeded { self.skip_unread().and_then(|()| self.end()) } else { Ok(()) };
        if self.packed.is_some() {
            self.leave_packed();
        }
        self.leave();
        closed
    }

    /// Decides what follows an attempt to read the value at `start` that ended with `fault`.
    ///
    /// The bytes do not say which [`Form`] a value has, so one that does not fit its type as compact
    /// is tried as readable. If that fails too, the first error stands.
    #[cold]
    pub(super) fn retry(
        &mut self,
        start: Mark<'bytes>,
        fault: Fault,
        first_fault: &mut Option<Fault>,
    ) -> Result<(), Fault> {
        self.form = Form::Compact;
        if first_fault.is_some() || fault.0.0 != FaultKind::Type {
            return Err(first_fault.take().unwrap_or(fault));
        }
        *first_fault = Some(fault);
        self.rewind(start);
        self.fields.skipped.retain(|&position| position > start.rest.len());
        self.form = Form::Readable;
        Ok(())
    }
}
