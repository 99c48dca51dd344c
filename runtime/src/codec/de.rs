//! How each kind of value is offered to serde.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use serde::de::{
    DeserializeOwned, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::borrowing::{Borrowed, Borrowing, Copied};
use super::{Decoder, Fault, tag};

/// Where the parts of a value come to lie.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Room {
    /// Within the value, whose memory has been counted.
    Inline,
    Heap,
}

impl Decoder<'_> {
    #[doc(hidden)]
    #[inline]
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        Offer::<Borrowed>::of(self).seeded(PhantomData)
    }

    /// Like `read`, but a value that would borrow from the save is an error.
    pub(crate) fn read_copied<T: Deserialize<'static>>(&mut self) -> Result<T, Fault> {
        Offer::<Copied>::of(self).seeded(PhantomData)
    }
}

/// A decoder, with its way of lending.
struct Offer<'a, 'bytes, L>(&'a mut Decoder<'bytes>, PhantomData<L>);

impl<'bytes, L> Deref for Offer<'_, 'bytes, L> {
    type Target = Decoder<'bytes>;

    fn deref(&self) -> &Decoder<'bytes> {
        self.0
    }
}

impl<L> DerefMut for Offer<'_, '_, L> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0
    }
}

impl<'a, 'bytes, L> Offer<'a, 'bytes, L> {
    fn of(decoder: &'a mut Decoder<'bytes>) -> Self {
        Self(decoder, PhantomData)
    }

    /// Takes one value off the bytes, even for a type that does not look at it.
    #[inline]
    fn seeded<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault>
    where
        L: Borrowing<'bytes, 'de>,
    {
        let before = self.remaining();
        let value = seed.deserialize(Offer::<L>::of(self.0))?;
        if self.remaining() == before {
            self.skip()?;
        }
        Ok(value)
    }

    fn visit<'de, V: Visitor<'de>>(mut self, room: Room, visitor: V) -> Result<V::Value, Fault>
    where
        L: Borrowing<'bytes, 'de>,
    {
        match self.byte()? {
            small @ tag::SMALL.. => visitor.visit_u64((small - tag::SMALL).into()),
            tag::UNIT => visitor.visit_unit(),
            tag::FALSE => visitor.visit_bool(false),
            tag::TRUE => visitor.visit_bool(true),
            tag::NATURAL => {
                let number: u128 = self.number()?;
                match u64::try_from(number) {
                    Ok(narrow) => visitor.visit_u64(narrow),
                    Err(_) => visitor.visit_u128(number),
                }
            }
            tag::NEGATIVE => {
                let number = !self.number::<i128>()?;
                match i64::try_from(number) {
                    Ok(narrow) => visitor.visit_i64(narrow),
                    Err(_) => visitor.visit_i128(number),
                }
            }
            tag::F32 => visitor.visit_f32(f32::from_le_bytes(self.array()?)),
            tag::F64 => visitor.visit_f64(f64::from_le_bytes(self.array()?)),
            kind @ (tag::TEXT | tag::NAME) => {
                let text = if kind == tag::TEXT { self.text() } else { self.name() }?;
                self.spend::<u8>(text.len())?;
                L::text(text).deserialize_any(visitor)
            }
            tag::BYTES => {
                let bytes = self.blob()?;
                self.spend::<u8>(bytes.len())?;
                L::bytes(bytes).deserialize_any(visitor)
            }
            tag::NONE => visitor.visit_none(),
            tag::SOME => self.nested(|this| visitor.visit_some(Offer::<L>::of(this))),
            kind @ (tag::LIST | tag::MAP | tag::RECORD) => self.nested(|this| {
                let parts =
                    Parts { decoder: Offer::<L>::of(this), room, named: kind == tag::RECORD };
                let value = match kind {
                    tag::LIST => visitor.visit_seq(parts),
                    _ => visitor.visit_map(parts),
                }?;
                this.end().map(|()| value)
            }),
            other => Err(Decoder::no_value(other)),
        }
    }
}

type Read<'de, V> = Result<<V as Visitor<'de>>::Value, Fault>;

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> Deserializer<'de> for Offer<'_, 'bytes, L> {
    type Error = Fault;

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f64 char str string bytes byte_buf option unit
        unit_struct seq map identifier
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.visit(Room::Heap, visitor)
    }

    /// Most of a game's state is these.
    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(mut self, visitor: V) -> Read<'de, V> {
        if self.peek() != Some(tag::F32) {
            return self.deserialize_any(visitor);
        }
        let [_, bytes @ ..] = self.array::<5>()?;
        visitor.visit_f32(f32::from_le_bytes(bytes))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(mut self, _: &str, visitor: V) -> Read<'de, V> {
        self.nested(|this| visitor.visit_newtype_struct(Offer::<L>::of(this)))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<'de, V> {
        self.visit(Room::Inline, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, v: V) -> Read<'de, V> {
        self.visit(Room::Inline, v)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<'de, V> {
        self.visit(Room::Inline, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Read<'de, V> {
        match self.peek() {
            Some(tag::NAME) => {
                self.byte()?;
                visitor.visit_enum(L::text(self.name()?))
            }
            Some(tag::RECORD) => self.nested(|this| {
                this.byte()?;
                let value = visitor.visit_enum(Offer::<L>::of(this))?;
                this.end().map(|()| value)
            }),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(mut self, visitor: V) -> Read<'de, V> {
        self.skip()?;
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The inside of a list, a map or a record.
struct Parts<'a, 'bytes, L> {
    decoder: Offer<'a, 'bytes, L>,
    room: Room,
    named: bool,
}

impl<'bytes, L> Parts<'_, 'bytes, L> {
    #[inline]
    fn next<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault>
    where
        L: Borrowing<'bytes, 'de>,
    {
        if self.room == Room::Heap {
            self.decoder.spend::<S::Value>(1)?;
        }
        self.decoder.seeded(seed)
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> SeqAccess<'de> for Parts<'_, 'bytes, L> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if self.decoder.has_more() { self.next(seed).map(Some) } else { Ok(None) }
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> MapAccess<'de> for Parts<'_, 'bytes, L> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if !(self.named && self.decoder.has_more()) {
            return self.next_element_seed(seed);
        }
        let name = self.decoder.name()?;
        if self.room == Room::Heap {
            self.decoder.spend::<S::Value>(1)?;
            self.decoder.spend::<u8>(name.len())?;
        }
        seed.deserialize(L::text(name)).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.next(seed)
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> EnumAccess<'de> for Offer<'_, 'bytes, L> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((seed.deserialize(L::text(self.name()?))?, self))
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> VariantAccess<'de> for Offer<'_, 'bytes, L> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        <()>::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, Fault> {
        self.seeded(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<'de, V> {
        self.visit(Room::Inline, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Read<'de, V> {
        self.visit(Room::Inline, visitor)
    }
}
