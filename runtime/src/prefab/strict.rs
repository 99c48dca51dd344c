//! Refuses two mistakes that serde would let pass: a misspelt field, and a number too large for its
//! float. The first would leave a field at its default, and the second would become infinity.
//!
//! [`Strict`] wraps each of serde's objects in turn, and so sees every level of a value.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeSeed, Deserializer, EnumAccess, Error};
use serde::de::{MapAccess, SeqAccess, VariantAccess, Visitor};

type Fields = &'static [&'static str];

#[derive(Clone, Copy)]
struct Rules {
    /// Whether the text spells out an infinity.
    allows_infinity: bool,
    /// Set while a struct's keys are read.
    fields: Option<Fields>,
}

impl Rules {
    fn on<T>(self, inner: T) -> Strict<T> {
        Strict(inner, self)
    }

    fn with(self, fields: Option<Fields>) -> Self {
        Self { fields, ..self }
    }

    fn check_float<E: Error>(self, is_infinite: bool) -> Result<(), E> {
        if is_infinite && !self.allows_infinity {
            return Err(E::custom("this number is too large for its type"));
        }
        Ok(())
    }

    fn check_key<E: Error>(self, key: &str) -> Result<(), E> {
        match self.fields {
            Some(fields) if !fields.contains(&key) => Err(E::unknown_field(key, fields)),
            _ => Ok(()),
        }
    }
}

pub(super) struct Strict<T>(T, Rules);

impl<T> Strict<PhantomData<T>> {
    pub(super) fn seed(allows_infinity: bool) -> Self {
        Self(PhantomData, Rules { allows_infinity, fields: None })
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Strict<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(self.1.on(deserializer))
    }
}

/// Methods that take a visitor, and pass it on wrapped.
macro_rules! wrap_visitor {
    ($error:ty; $($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, $error> {
            self.0.$method($($argument,)* self.1.on(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Strict<D> {
    type Error = D::Error;

    wrap_visitor! {
        D::Error;
        deserialize_any() deserialize_ignored_any() deserialize_identifier() deserialize_bool()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_char() deserialize_str() deserialize_string()
        deserialize_bytes() deserialize_byte_buf() deserialize_option() deserialize_unit()
        deserialize_seq() deserialize_map() deserialize_tuple(len: usize)
        deserialize_unit_struct(name: &'static str) deserialize_newtype_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_enum(name: &'static str, variants: Fields)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Fields,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct(name, fields, self.1.with(Some(fields)).on(visitor))
    }
}

/// Methods that take a value, and pass it on if it passes the check.
macro_rules! pass_value {
    ($($method:ident($value:ident: $type:ty) $(=> $check:ident($checked:expr))?;)*) => {$(
        fn $method<E: Error>(self, $value: $type) -> Result<V::Value, E> {
            $(self.1.$check($checked)?;)?
            self.0.$method($value)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Strict<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    pass_value! {
        visit_bool(it: bool); visit_char(it: char);
        visit_i8(it: i8); visit_i16(it: i16); visit_i32(it: i32); visit_i64(it: i64); visit_i128(it: i128);
        visit_u8(it: u8); visit_u16(it: u16); visit_u32(it: u32); visit_u64(it: u64); visit_u128(it: u128);
        visit_bytes(it: &[u8]); visit_borrowed_bytes(it: &'de [u8]); visit_byte_buf(it: Vec<u8>);
        visit_f32(it: f32) => check_float(it.is_infinite());
        visit_f64(it: f64) => check_float(it.is_infinite());
        visit_str(it: &str) => check_key(it);
        visit_borrowed_str(it: &'de str) => check_key(it);
        visit_string(it: String) => check_key(&it);
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.0.visit_none()
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.0.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.0.visit_some(self.1.on(inner))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.0.visit_newtype_struct(self.1.on(inner))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        self.0.visit_seq(self.1.with(None).on(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(self.1.on(entries))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(self.1.on(variant))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Strict<A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(self.1.on(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Strict<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_key_seed(self.1.on(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(self.1.with(None).on(seed))
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Strict<A> {
    type Error = A::Error;
    type Variant = Strict<A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        self.0.variant_seed(seed).map(|(name, variant)| (name, self.1.on(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Strict<A> {
    type Error = A::Error;

    wrap_visitor!(A::Error; tuple_variant(len: usize));

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(self.1.on(seed))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: Fields,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.struct_variant(fields, self.1.with(Some(fields)).on(visitor))
    }
}
