//! How each kind of value is offered to serde. Nothing is lent, so any `'de` will do.

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::{Decoder, Fault, tag};

/// Where the parts of a value come to lie.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Room {
    /// Within the value, whose memory has been counted.
    Inline,
    Heap,
}

impl Decoder<'_> {
    /// Takes one value off the bytes, even for a type that does not look at it.
    #[inline]
    pub(crate) fn seeded<'de, S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, Fault> {
        let before = self.remaining();
        let value = seed.deserialize(&mut *self)?;
        if self.remaining() == before {
            self.skip()?;
        }
        Ok(value)
    }

    fn visit<'de, V: Visitor<'de>>(&mut self, room: Room, visitor: V) -> Result<V::Value, Fault> {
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
                visitor.visit_str(text)
            }
            tag::BYTES => {
                let bytes = self.blob()?;
                self.spend::<u8>(bytes.len())?;
                visitor.visit_bytes(bytes)
            }
            tag::NONE => visitor.visit_none(),
            tag::SOME => self.nested(|this| visitor.visit_some(this)),
            kind @ (tag::LIST | tag::MAP | tag::RECORD) => self.nested(|this| {
                let parts = Parts { decoder: this, room, named: kind == tag::RECORD };
                let value = match kind {
                    tag::LIST => visitor.visit_seq(parts),
                    _ => visitor.visit_map(parts),
                }?;
                this.end().map(|()| value)
            }),
            other => Err(Self::no_value(other)),
        }
    }
}

type Read<'de, V> = Result<<V as Visitor<'de>>::Value, Fault>;

impl<'de> Deserializer<'de> for &mut Decoder<'_> {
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
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        if self.peek() != Some(tag::F32) {
            return self.deserialize_any(visitor);
        }
        let [_, bytes @ ..] = self.array::<5>()?;
        visitor.visit_f32(f32::from_le_bytes(bytes))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<'de, V> {
        self.nested(|this| visitor.visit_newtype_struct(this))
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

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<'de, V> {
        match self.peek() {
            Some(tag::NAME) => {
                self.byte()?;
                visitor.visit_enum(StrDeserializer::new(self.name()?))
            }
            Some(tag::RECORD) => self.nested(|this| {
                this.byte()?;
                let value = visitor.visit_enum(&mut *this)?;
                this.end().map(|()| value)
            }),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.skip()?;
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The inside of a list, a map or a record.
struct Parts<'a, 'bytes> {
    decoder: &'a mut Decoder<'bytes>,
    room: Room,
    named: bool,
}

impl Parts<'_, '_> {
    #[inline]
    fn next<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        if self.room == Room::Heap {
            self.decoder.spend::<S::Value>(1)?;
        }
        self.decoder.seeded(seed)
    }
}

impl<'de> SeqAccess<'de> for Parts<'_, '_> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if self.decoder.has_more() { self.next(seed).map(Some) } else { Ok(None) }
    }
}

impl<'de> MapAccess<'de> for Parts<'_, '_> {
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
        seed.deserialize(StrDeserializer::new(name)).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.next(seed)
    }
}

impl<'de> EnumAccess<'de> for &mut Decoder<'_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((seed.deserialize(StrDeserializer::<Fault>::new(self.name()?))?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Decoder<'_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        <()>::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        self.seeded(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<'de, V> {
        self.visit(Room::Inline, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Read<'de, V> {
        self.visit(Room::Inline, visitor)
    }
}
