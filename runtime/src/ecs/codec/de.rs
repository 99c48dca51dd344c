//! serde's `Deserializer`, as thin shells around the steps in `steps.rs`.
//!
//! A game compiles these functions for each of its types, and for each type inside those. So they
//! use no closure and no `?`, and are either `#[inline]` or methods of the visitor: see "What a game
//! compiles" in `docs/macros.md`.
#![expect(clippy::redundant_pattern_matching, reason = "`is_ok` would be compiled for each type")]

use std::marker::PhantomData;

use serde::de::{DeserializeOwned, DeserializeSeed, Error, Unexpected, Visitor};
use serde::de::{EnumAccess, MapAccess, SeqAccess, VariantAccess};
use serde::{Deserialize, Deserializer};

use super::borrowing::{Borrowed, Borrowing, Copied};
use super::packed::Packing;
use super::scalar::Scalar;
use super::token::Token;
use super::{Decoder, Fault, Form, tag};

/// What a type has asked for. That decides whether its parts count against the memory limit, and
/// what the keys of a map can be.
type Shape = u8;
/// Its parts are in an allocation, as in a `Vec`. Each is counted as it is read.
const COLLECTION: Shape = 0;
/// Its parts are in the value itself, whose size has been counted already.
const TUPLE: Shape = 1;
/// Like a tuple, and every key is a name.
const STRUCT: Shape = 2;

type Read<'de, V> = Result<<V as Visitor<'de>>::Value, Fault>;

impl Decoder<'_> {
    #[doc(hidden)]
    #[inline]
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        ValueReader::<Borrowed>::of(self).in_either_form()
    }

    /// Like `read`, but a value that would borrow from the save is an error.
    #[inline]
    pub(crate) fn read_copied<T: Deserialize<'static>>(&mut self) -> Result<T, Fault> {
        ValueReader::<Copied>::of(self).in_either_form()
    }
}

/// A decoder, with the [`Borrowing`] `L` that applies to the value being read.
struct ValueReader<'a, 'bytes, L>(&'a mut Decoder<'bytes>, PhantomData<L>);

impl<'a, 'bytes, 'de, L: Borrowing<'bytes, 'de>> ValueReader<'a, 'bytes, L> {
    #[inline]
    fn of(decoder: &'a mut Decoder<'bytes>) -> Self {
        Self(decoder, PhantomData)
    }

    /// Consumes exactly one value, even if the type's `Deserialize` reads nothing.
    #[inline]
    fn in_either_form<T: Deserialize<'de>>(self) -> Result<T, Fault> {
        let (start, mut first_fault) = (self.0.mark(), None);
        loop {
            self.0.offer();
            match T::deserialize(ValueReader::<L>::of(self.0)) {
                Ok(value) => {
                    self.0.form = Form::Compact;
                    attempt!(self.0.skip_unread());
                    return Ok(value);
                }
                Err(fault) => attempt!(self.0.retry(start, fault, &mut first_fault)),
            }
        }
    }
}

/// A trait, so that each instance is compiled beside its visitor.
trait Visit<'de>: Visitor<'de> {
    /// Calls the method for the kind of value that `token` has begun.
    fn visit_token<'bytes, L: Borrowing<'bytes, 'de>, const SHAPE: Shape>(
        self,
        token: Result<Token<'bytes>, Fault>,
        decoder: &mut Decoder<'bytes>,
    ) -> Read<'de, Self> {
        let token = attempt!(token);
        let is_record = matches!(token, Token::Record);
        let parts = Parts::<L, SHAPE> { decoder, is_record, borrowing: PhantomData };
        let value = match token {
            Token::Scalar(Scalar::Unit) => return self.visit_unit(),
            Token::Scalar(Scalar::Bool(value)) => return self.visit_bool(value),
            Token::Scalar(Scalar::Natural(number)) => return self.visit_u64(number),
            Token::Scalar(Scalar::Negative(number)) => return self.visit_i64(number),
            Token::Scalar(Scalar::WideNatural(number)) => return self.visit_u128(number),
            Token::Scalar(Scalar::WideNegative(number)) => return self.visit_i128(number),
            Token::Scalar(Scalar::F32(number)) => return self.visit_f32(number),
            Token::Scalar(Scalar::F64(number)) => return self.visit_f64(number),
            Token::Scalar(Scalar::Text(text) | Scalar::Name(text)) => return L::text(text, self),
            Token::Scalar(Scalar::Bytes(bytes)) => return L::bytes(bytes, self),
            Token::Scalar(Scalar::None) => return self.visit_none(),
            Token::Some => {
                let value = self.visit_some(ValueReader::<L>::of(decoder));
                decoder.leave();
                return value;
            }
            Token::List => self.visit_seq(parts),
            Token::Map | Token::Record => self.visit_map(parts),
        };
        attempt!(decoder.close(matches!(value, Ok(_))));
        value
    }
}

impl<'de, V: Visitor<'de>> Visit<'de> for V {}

/// Methods that differ only in their unused arguments, in the step that begins the value, and in its shape.
macro_rules! visiting {
    ($($step:ident, $shape:ident: $($method:ident($($unused:ty),*))+;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Read<'de, V> {
            visitor.visit_token::<L, $shape>(self.0.$step(), self.0)
        }
    )+)*};
}

/// Methods for integers. Nearly all types share their few instances, which are therefore not `#[inline]`.
macro_rules! integers {
    ($($method:ident)*) => {$(
        #[cfg_attr(not(debug_assertions), inline)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
            match self.0.small() {
                Some(number) => visitor.visit_u64(number),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> Deserializer<'de> for ValueReader<'_, 'bytes, L> {
    type Error = Fault;

    visiting! {
        begin_any, COLLECTION: deserialize_any() deserialize_bool() deserialize_char()
            deserialize_i128() deserialize_u128() deserialize_str() deserialize_string()
            deserialize_bytes() deserialize_byte_buf() deserialize_option() deserialize_unit()
            deserialize_unit_struct(&str) deserialize_seq();
        begin_map, COLLECTION: deserialize_map();
        begin, TUPLE: deserialize_tuple(usize) deserialize_tuple_struct(&str, usize);
        begin, STRUCT: deserialize_struct(&str, &[&str]);
    }

    integers! {
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        match self.0.float(tag::F32, Packing::F32) {
            Some(bytes) => visitor.visit_f32(f32::from_le_bytes(bytes)),
            None => visitor.visit_token::<L, COLLECTION>(self.0.begin_f32(), self.0),
        }
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        match self.0.float(tag::F64, Packing::F64) {
            Some(bytes) => visitor.visit_f64(f64::from_le_bytes(bytes)),
            None => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        // The key of a map is the name of a field, as `flatten` writes it.
        self.0.fields.is_buffered = true;
        visitor.visit_token::<L, COLLECTION>(self.0.begin(), self.0)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<'de, V> {
        attempt!(self.0.enter());
        let value = visitor.visit_newtype_struct(ValueReader::<L>::of(self.0));
        self.0.leave();
        value
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<'de, V> {
        let Some((name, has_data)) = attempt!(self.0.begin_variant()) else {
            return self.deserialize_any(visitor);
        };
        let value =
            visitor.visit_enum(Variant { data: ValueReader::<L>::of(self.0), name, has_data });
        if has_data {
            attempt!(self.0.close(matches!(value, Ok(_))));
        }
        value
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.0.note_skipped();
        attempt!(self.0.skip());
        visitor.visit_unit()
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        self.0.form == Form::Readable
    }
}

/// The inside of a list, a map or a record.
struct Parts<'a, 'bytes, L, const SHAPE: Shape> {
    decoder: &'a mut Decoder<'bytes>,
    /// Whether its keys are names, and not values.
    is_record: bool,
    borrowing: PhantomData<L>,
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>, const SHAPE: Shape> SeqAccess<'de>
    for Parts<'_, 'bytes, L, SHAPE>
{
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let size = const { if SHAPE == COLLECTION { size_of::<S::Value>() } else { 0 } };
        if !attempt!(self.decoder.next_part(size)) {
            return Ok(None);
        }
        Ok(Some(attempt!(seed.deserialize(ValueReader::<L>::of(self.decoder)))))
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>, const SHAPE: Shape> MapAccess<'de>
    for Parts<'_, 'bytes, L, SHAPE>
{
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        // The conditions are constants, so that a struct's key is compiled only to be read from a name.
        let name = if self.is_record {
            self.decoder.next_field()
        } else if const { SHAPE == STRUCT } {
            self.decoder.next_flattened_field()
        } else {
            return self.next_element_seed(seed);
        };
        let Some(name) = attempt!(name) else { return Ok(None) };
        if const { SHAPE == COLLECTION } {
            attempt!(self.decoder.spend_bytes(size_of::<S::Value>() + name.len()));
        }
        Ok(Some(attempt!(seed.deserialize(L::identifier(name)))))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        if const { SHAPE != STRUCT } {
            let size = const { if SHAPE == COLLECTION { size_of::<S::Value>() } else { 0 } };
            attempt!(self.decoder.next_entry_value(size, self.is_record));
        }
        seed.deserialize(ValueReader::<L>::of(self.decoder))
    }
}

/// A variant whose name has been read.
struct Variant<'a, 'bytes, L> {
    data: ValueReader<'a, 'bytes, L>,
    name: &'bytes str,
    has_data: bool,
}

impl<L> Variant<'_, '_, L> {
    fn require_data(&self, expected: &'static str) -> Result<(), Fault> {
        if self.has_data {
            Ok(())
        } else {
            Err(Fault::invalid_type(Unexpected::UnitVariant, &expected))
        }
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> EnumAccess<'de> for Variant<'_, 'bytes, L> {
    type Error = Fault;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((attempt!(seed.deserialize(L::identifier(self.name))), self))
    }
}

impl<'bytes, 'de, L: Borrowing<'bytes, 'de>> VariantAccess<'de> for Variant<'_, 'bytes, L> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        if self.has_data { <()>::deserialize(self.data) } else { Ok(()) }
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        attempt!(self.require_data("newtype variant"));
        seed.deserialize(self.data)
    }

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Read<'de, V> {
        attempt!(self.require_data("tuple variant"));
        self.data.deserialize_tuple(len, visitor)
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Read<'de, V> {
        attempt!(self.require_data("struct variant"));
        self.data.deserialize_struct("", &[], visitor)
    }
}
