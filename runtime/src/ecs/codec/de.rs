//! serde's `Deserializer`, on top of the [`Decoder`].

use std::marker::PhantomData;

use serde::de::value::{BorrowedStrDeserializer, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::borrowing::{Borrowed, Borrowing, Copied};
use super::fields::NONSENSE;
use super::{Decoder, Fault, FaultKind, Form, overflows_f32, tag};

/// Where the elements of a compound value are stored, which decides whether they count against
/// the memory limit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Placement {
    /// In the value itself, as in a struct or a tuple. Its size has been counted already.
    Inline,
    /// In an allocation, as in a `Vec`. Each element is counted as it is read.
    Heap,
}

impl Decoder<'_> {
    #[doc(hidden)]
    #[inline]
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        self.in_either_form(|this| ValueReader::<Borrowed>::of(this).seeded(PhantomData))
    }

    /// Like `read`, but a value that would borrow from the save is an error.
    pub(crate) fn read_copied<T: Deserialize<'static>>(&mut self) -> Result<T, Fault> {
        self.in_either_form(|this| ValueReader::<Copied>::of(this).seeded(PhantomData))
    }

    /// The bytes do not say which [`Form`] a value has, so one that does not fit its type as compact
    /// is tried as readable. If that fails too, the first error stands.
    #[inline]
    fn in_either_form<T>(
        &mut self,
        read: impl Fn(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let (start, mut first_fault) = (self.mark(), None);
        loop {
            let value = read(self);
            self.form = Form::Compact;
            match (value, first_fault) {
                (Err(fault), None) if fault.0.0 == FaultKind::Type => first_fault = Some(fault),
                (Err(_), Some(fault)) => return Err(fault),
                (value, _) => return value,
            }
            self.rewind(start);
            self.fields.skipped.retain(|&position| position > start.rest.len());
            self.form = Form::Readable;
        }
    }
}

/// A decoder, with the [`Borrowing`] `L` that applies to the value being read.
struct ValueReader<'a, 'bytes, L>(&'a mut Decoder<'bytes>, PhantomData<L>);

impl<'a, 'bytes, 'de, L: Borrowing<'bytes, 'de>> ValueReader<'a, 'bytes, L> {
    fn of(decoder: &'a mut Decoder<'bytes>) -> Self {
        Self(decoder, PhantomData)
    }

    /// Consumes exactly one value, even if the type's `Deserialize` reads nothing.
    #[inline]
    fn seeded<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let before = self.0.remaining();
        let value = seed.deserialize(ValueReader::<L>::of(self.0))?;
        if self.0.remaining() == before {
            self.0.skip()?;
        }
        Ok(value)
    }

    /// Gives the name of a field or a variant to `seed`.
    #[inline]
    fn identifier<S: DeserializeSeed<'de>>(name: &'bytes str, seed: S) -> Result<S::Value, Fault> {
        match L::borrow(name) {
            Some(name) => seed.deserialize(BorrowedStrDeserializer::new(name)),
            None => seed.deserialize(StrDeserializer::new(name)),
        }
    }

    /// Calls the visitor's method for whichever kind of value comes next.
    fn visit<V: Visitor<'de>>(self, placement: Placement, visitor: V) -> Result<V::Value, Fault> {
        match self.0.byte()? {
            small @ tag::SMALL.. => visitor.visit_u64((small - tag::SMALL).into()),
            tag::UNIT => visitor.visit_unit(),
            tag::FALSE => visitor.visit_bool(false),
            tag::TRUE => visitor.visit_bool(true),
            tag::NATURAL => {
                let number: u128 = self.0.number()?;
                match u64::try_from(number) {
                    Ok(narrow) => visitor.visit_u64(narrow),
                    Err(_) => visitor.visit_u128(number),
                }
            }
            tag::NEGATIVE => {
                let number = !self.0.number::<i128>()?;
                match i64::try_from(number) {
                    Ok(narrow) => visitor.visit_i64(narrow),
                    Err(_) => visitor.visit_i128(number),
                }
            }
            tag::F32 => visitor.visit_f32(f32::from_le_bytes(self.0.array()?)),
            tag::F64 => {
                let number = f64::from_le_bytes(self.0.array()?);
                self.0.may_have_overflowed |= overflows_f32(number);
                visitor.visit_f64(number)
            }
            kind @ (tag::TEXT | tag::NAME) => {
                let text = if kind == tag::TEXT { self.0.text() } else { self.0.name() }?;
                self.0.spend::<u8>(text.len())?;
                match L::borrow(text) {
                    Some(text) => visitor.visit_borrowed_str(text),
                    None => visitor.visit_str(text),
                }
            }
            tag::BYTES => {
                let bytes = self.0.blob()?;
                self.0.spend::<u8>(bytes.len())?;
                match L::borrow(bytes) {
                    Some(bytes) => visitor.visit_borrowed_bytes(bytes),
                    None => visitor.visit_bytes(bytes),
                }
            }
            tag::NONE => visitor.visit_none(),
            tag::SOME => self.0.nested(|this| visitor.visit_some(ValueReader::<L>::of(this))),
            kind @ (tag::LIST | tag::MAP | tag::RECORD) => self.0.nested(|this| {
                let elements = Elements {
                    values: ValueReader::<L>::of(this),
                    placement,
                    named: kind == tag::RECORD,
                };
                let value = match kind {
                    tag::LIST => visitor.visit_seq(elements),
                    _ => visitor.visit_map(elements),
                }?;
                this.end().map(|()| value)
            }),
            other => Err(Decoder::no_value(other)),
        }
    }
}

type Read<'de, V> = Result<<V as Visitor<'de>>::Value, Fault>;

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> Deserializer<'de> for ValueReader<'_, 'bytes, L> {
    type Error = Fault;

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str string bytes byte_buf option unit
        unit_struct seq
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        // This is how serde fills its buffer, in `tag` and `untagged`.
        if self.0.fields.probed == Some(self.0.remaining()) {
            self.0.fields.has_read_nonsense = true;
            self.0.skip()?;
            return visitor.visit_bytes(NONSENSE);
        }
        if matches!(self.0.peek(), Some(tag::MAP | tag::RECORD)) {
            self.0.fields.is_buffered = true;
        }
        self.visit(Placement::Heap, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        match self.0.peek() {
            Some(tag::MAP) => self.visit(Placement::Heap, visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        // The key of a map is the name of a field, as `flatten` writes it.
        self.0.fields.is_buffered = true;
        self.visit(Placement::Heap, visitor)
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        match self.0.peek() {
            Some(tag::F32) => {
                let [_, bytes @ ..] = self.0.array::<5>()?;
                visitor.visit_f32(f32::from_le_bytes(bytes))
            }
            Some(tag::F64) => {
                match self.0.array::<9>().map(|[_, bytes @ ..]| f64::from_le_bytes(bytes))? {
                    number if overflows_f32(number) => Err(Fault::beyond_f32()),
                    number => visitor.visit_f64(number),
                }
            }
            _ => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        if self.0.peek() != Some(tag::F64) {
            return self.deserialize_any(visitor);
        }
        let [_, bytes @ ..] = self.0.array::<9>()?;
        visitor.visit_f64(f64::from_le_bytes(bytes))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<'de, V> {
        self.0.nested(|this| visitor.visit_newtype_struct(ValueReader::<L>::of(this)))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<'de, V> {
        self.visit(Placement::Inline, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, v: V) -> Read<'de, V> {
        self.visit(Placement::Inline, v)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<'de, V> {
        self.visit(Placement::Inline, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<'de, V> {
        match self.0.peek() {
            Some(tag::NAME) => {
                self.0.byte()?;
                let name = self.0.name()?;
                match L::borrow(name) {
                    Some(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
                    None => visitor.visit_enum(StrDeserializer::new(name)),
                }
            }
            Some(tag::RECORD) => self.0.nested(|this| {
                this.byte()?;
                let value = visitor.visit_enum(ValueReader::<L>::of(this))?;
                this.end().map(|()| value)
            }),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.0.note_skipped();
        self.0.skip()?;
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        self.0.form == Form::Readable
    }
}

/// The inside of a list, a map or a record.
struct Elements<'a, 'bytes, L> {
    values: ValueReader<'a, 'bytes, L>,
    placement: Placement,
    /// Whether it is a record, whose keys are names and not values.
    named: bool,
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> Elements<'_, 'bytes, L> {
    #[inline]
    fn next<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        if self.placement == Placement::Heap {
            self.values.0.spend::<S::Value>(1)?;
        }
        self.values.seeded(seed)
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> SeqAccess<'de> for Elements<'_, 'bytes, L> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if self.values.0.has_more() { self.next(seed).map(Some) } else { Ok(None) }
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> MapAccess<'de> for Elements<'_, 'bytes, L> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if !(self.named && self.values.0.has_more()) {
            return self.next_element_seed(seed);
        }
        let name = self.values.0.name()?;
        self.values.0.fields.latest = (name, self.values.0.remaining());
        if self.placement == Placement::Heap {
            self.values.0.spend::<S::Value>(1)?;
            self.values.0.spend::<u8>(name.len())?;
        }
        ValueReader::<L>::identifier(name, seed).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.next(seed)
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> EnumAccess<'de> for ValueReader<'_, 'bytes, L> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((Self::identifier(self.0.name()?, seed)?, self))
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> VariantAccess<'de> for ValueReader<'_, 'bytes, L> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        <()>::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, Fault> {
        self.seeded(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<'de, V> {
        self.visit(Placement::Inline, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Read<'de, V> {
        self.visit(Placement::Inline, visitor)
    }
}
