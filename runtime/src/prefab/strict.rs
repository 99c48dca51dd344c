//! Refuses three mistakes that serde would let pass: a misspelt field, a key that a map has twice,
//! and a number too large for its float. The first two would lose a value, and the third would become
//! infinity.
//!
//! [`Strict`] wraps each of serde's objects in turn, and so sees every level of a value. A game
//! compiles its generic methods for each component, so they are `#[inline]` shells around ones that
//! are not generic.

use std::fmt;
use std::marker::PhantomData;

use rustc_hash::FxHashSet;
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny};
use serde::de::{MapAccess, SeqAccess, VariantAccess, Visitor};

use super::reading::{Reading, Suspect};

type Fields = &'static [&'static str];

/// What stands in for the value of a suspect key. It is no number, no list and no UTF-8.
const UNREADABLE: &[u8] = &[0xff];

/// Where in a value the wrapped object is.
#[derive(Clone, Copy)]
enum Position<'a> {
    /// At a struct that has these fields, or at one of its keys.
    Struct(Fields),
    /// At the value of this key.
    ValueOf(&'a str),
    Elsewhere,
}

#[derive(Clone, Copy)]
struct Rules<'a> {
    reading: &'a Reading,
    position: Position<'a>,
}

impl<'a> Rules<'a> {
    fn on<T>(self, inner: T) -> Strict<'a, T> {
        Strict(inner, self)
    }

    fn at(self, position: Position<'a>) -> Self {
        Self { position, ..self }
    }

    /// The rules for the parts of a value.
    fn inside(self) -> Self {
        self.at(Position::Elsewhere)
    }

    fn read_text<E: Error>(self, text: &str) -> Result<(), E> {
        self.reading.transcribe_text(text);
        match self.position {
            Position::Struct(fields) if !fields.contains(&text) => {
                Err(E::unknown_field(text, fields))
            }
            _ => Ok(()),
        }
    }
}

pub(super) struct Strict<'a, T>(T, Rules<'a>);

impl<'a, T> Strict<'a, PhantomData<T>> {
    pub(super) fn seed(reading: &'a Reading) -> Self {
        Self(PhantomData, Rules { reading, position: Position::Elsewhere })
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Strict<'_, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(self.1.on(deserializer))
    }
}

/// Methods that take a visitor, and pass it on wrapped.
macro_rules! wrap_visitor {
    ($error:ty; $($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, $error> {
            self.0.$method($($argument,)* self.1.on(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Strict<'_, D> {
    type Error = D::Error;

    wrap_visitor! {
        D::Error;
        deserialize_ignored_any() deserialize_identifier() deserialize_bool()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_char() deserialize_str() deserialize_string()
        deserialize_bytes() deserialize_byte_buf() deserialize_option() deserialize_unit()
        deserialize_seq() deserialize_map() deserialize_tuple(len: usize)
        deserialize_unit_struct(name: &'static str) deserialize_newtype_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_enum(name: &'static str, variants: Fields)
    }

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if let Position::ValueOf(key) = self.1.position
            && self.1.reading.suspect(Suspect::Key(key.to_owned()))?
        {
            self.0.deserialize_ignored_any(IgnoredAny)?;
            return visitor.visit_bytes(UNREADABLE);
        }
        self.0.deserialize_any(self.1.on(visitor))
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Fields,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct(name, fields, self.1.at(Position::Struct(fields)).on(visitor))
    }
}

/// Methods that take a value, write it to the transcript in a format, and pass it on.
macro_rules! pass_value {
    ($($format:literal: $($method:ident($type:ty))*;)*) => {$($(
        #[inline]
        fn $method<E: Error>(self, value: $type) -> Result<V::Value, E> {
            self.1.reading.transcribe(format_args!($format, value));
            self.0.$method(value)
        }
    )*)*};
}

macro_rules! pass_text {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method<E: Error>(self, text: $type) -> Result<V::Value, E> {
            self.1.read_text(&text)?;
            self.0.$method(text)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Strict<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    pass_value! {
        "{}": visit_bool(bool)
            visit_i8(i8) visit_i16(i16) visit_i32(i32) visit_i64(i64) visit_i128(i128)
            visit_u8(u8) visit_u16(u16) visit_u32(u32) visit_u64(u64) visit_u128(u128);
        "'{}'": visit_char(char);
        "{:?}": visit_bytes(&[u8]) visit_borrowed_bytes(&'de [u8]) visit_byte_buf(Vec<u8>);
    }

    pass_text!(visit_str(&str) visit_borrowed_str(&'de str) visit_string(String));

    #[inline]
    fn visit_f32<E: Error>(self, number: f32) -> Result<V::Value, E> {
        self.1.reading.check_overflow(number.is_infinite())?;
        self.1.reading.transcribe(number);
        self.0.visit_f32(number)
    }

    #[inline]
    fn visit_f64<E: Error>(self, number: f64) -> Result<V::Value, E> {
        let reading = self.1.reading;
        reading.check_overflow(number.is_infinite())?;
        reading.transcribe(number);
        let is_large = number.is_finite() && number.abs() > f32::MAX.into();
        if is_large && reading.suspect(Suspect::LargeNumber)? {
            return self.0.visit_f64(f64::INFINITY.copysign(number));
        }
        self.0.visit_f64(number)
    }

    #[inline]
    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.1.reading.transcribe("None");
        self.0.visit_none()
    }

    #[inline]
    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.0.visit_unit()
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.1.reading.transcribe("Some(");
        let value = attempt!(self.0.visit_some(self.1.inside().on(inner)));
        self.1.reading.transcribe(')');
        Ok(value)
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.0.visit_newtype_struct(self.1.inside().on(inner))
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        self.1.reading.transcribe('(');
        let value = attempt!(self.0.visit_seq(self.1.inside().on(items)));
        self.1.reading.transcribe(')');
        Ok(value)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        let mut keys = Keys::open(self.1);
        let value = attempt!(self.0.visit_map(Entries(inner, &mut keys)));
        keys.close();
        Ok(value)
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(self.1.inside().on(variant))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Strict<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let element = self.0.next_element_seed(self.1.on(seed));
        if let Ok(Some(_)) = element {
            self.1.reading.transcribe(',');
        }
        element
    }
}

/// The keys of a map or a struct, as far as it has been read.
struct Keys<'a> {
    rules: Rules<'a>,
    /// The transcript of the latest key, and those of all keys so far.
    latest: String,
    all: FxHashSet<String>,
    /// Where each entry begins in the transcript.
    starts: Vec<usize>,
}

impl<'a> Keys<'a> {
    fn open(rules: Rules<'a>) -> Self {
        rules.reading.transcribe('{');
        Self { rules, latest: String::new(), all: FxHashSet::default(), starts: Vec::new() }
    }

    fn is_struct(&self) -> bool {
        matches!(self.rules.position, Position::Struct(_))
    }

    /// Adds the key whose transcript begins at `start`.
    fn add<E: Error>(&mut self, start: usize) -> Result<(), E> {
        self.starts.push(start);
        self.rules.reading.transcript.borrow()[start..].clone_into(&mut self.latest);
        // A struct refuses a repeated field itself. A bare word that is being skipped has no transcript.
        if !self.is_struct() && !self.latest.is_empty() && !self.all.insert(self.latest.clone()) {
            let key = self.latest.replace(",)", ")");
            return Err(E::custom(format_args!("the key {key} is given twice; remove one")));
        }
        Ok(())
    }

    fn close(self) {
        // The order of a struct's fields means nothing, while some maps keep the order of their keys.
        if self.is_struct() {
            self.rules.reading.sort_parts(&self.starts);
        }
        self.rules.reading.transcribe('}');
    }
}

/// The entries of a map or a struct.
struct Entries<'a, 'keys, A>(A, &'keys mut Keys<'a>);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<'_, '_, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let Self(entries, keys) = self;
        let rules = if keys.is_struct() { keys.rules } else { keys.rules.inside() };
        let start = rules.reading.position();
        let key = entries.next_key_seed(rules.on(seed));
        if let Ok(Some(_)) = key {
            attempt!(keys.add(start));
        }
        key
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let Self(entries, keys) = self;
        let rules = keys.rules.at(Position::ValueOf(&keys.latest));
        rules.reading.transcribe(':');
        let value = attempt!(entries.next_value_seed(rules.on(seed)));
        rules.reading.transcribe(',');
        Ok(value)
    }
}

impl<'de, 'a, A: EnumAccess<'de>> EnumAccess<'de> for Strict<'a, A> {
    type Error = A::Error;
    type Variant = Strict<'a, A::Variant>;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, variant) = attempt!(self.0.variant_seed(self.1.on(seed)));
        Ok((name, self.1.on(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Strict<'_, A> {
    type Error = A::Error;

    wrap_visitor!(A::Error; tuple_variant(len: usize));

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(self.1.on(seed))
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: Fields,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.struct_variant(fields, self.1.at(Position::Struct(fields)).on(visitor))
    }
}
