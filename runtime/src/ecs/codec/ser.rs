//! How each of serde's kinds of value is written.
//!
//! Only the generic methods are compiled for each type, so each is a shell around ones that are not.

use serde::{Serialize, Serializer, ser};

use super::packed::Packing;
use super::scalar::Scalar;
use super::{Encoder, Fault, Form, tag};

type Written = Result<(), Fault>;

impl Encoder {
    #[inline]
    #[expect(clippy::unnecessary_wraps, reason = "it ends the methods of `Serializer`")]
    pub(super) fn tagged(&mut self, tag: u8, bytes: &[u8]) -> Written {
        self.bytes.push(tag);
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn open(&mut self, tag: u8) -> Result<&mut Self, Fault> {
        self.descend()?;
        self.bytes.push(tag);
        Ok(self)
    }

    /// A variant with data is a record of one field.
    fn open_variant(&mut self, variant: &'static str) -> Written {
        self.open(tag::RECORD)?.field_name(variant)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn close(&mut self) -> Written {
        self.ascend();
        if self.run.is_some() && self.end_run()? { Ok(()) } else { self.tagged(tag::END, &[]) }
    }

    /// Writes a value that has no parts, with its tag.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "most callers know the variant, and keep one arm")]
    pub(super) fn scalar(&mut self, scalar: Scalar<'_>) -> Written {
        match scalar {
            Scalar::Unit => self.tagged(tag::UNIT, &[]),
            Scalar::Bool(value) => self.tagged(if value { tag::TRUE } else { tag::FALSE }, &[]),
            Scalar::Natural(number) => self.natural(number.into()),
            Scalar::Negative(number) => self.integer(number.into()),
            Scalar::WideNatural(number) => self.natural(number),
            Scalar::WideNegative(number) => self.integer(number),
            Scalar::F32(number) => self.tagged(tag::F32, &number.to_le_bytes()),
            Scalar::F64(number) => self.tagged(tag::F64, &number.to_le_bytes()),
            Scalar::Text(text) => self.tagged(tag::TEXT, &[]).map(|()| self.blob(text.as_bytes())),
            Scalar::Name(name) => self.tagged(tag::NAME, &[]).and_then(|()| self.name(name)),
            Scalar::Bytes(bytes) => self.tagged(tag::BYTES, &[]).map(|()| self.blob(bytes)),
            Scalar::None => self.tagged(tag::NONE, &[]),
        }
    }

    #[inline]
    fn natural(&mut self, value: u128) -> Written {
        match u8::try_from(value) {
            Ok(small) if small < tag::SMALL => self.tagged(tag::SMALL + small, &[]),
            _ => self.tagged(tag::NATURAL, &[]).map(|()| self.number(value)),
        }
    }

    #[inline]
    fn integer(&mut self, value: i128) -> Written {
        match u128::try_from(value) {
            Ok(natural) => self.natural(natural),
            Err(_) => self.tagged(tag::NEGATIVE, &[]).map(|()| self.number(!value.cast_unsigned())),
        }
    }
}

/// The methods for the numbers that a list can pack, each with the function that writes it with its tag.
macro_rules! packable {
    ($(|$this:ident, $value:ident| $tagged:expr, $($method:ident($type:ty) => $packing:ident)+;)*) => {$($(
        #[cfg_attr(not(debug_assertions), inline)]
        fn $method(self, $value: $type) -> Written {
            let $this = self;
            if $this.extend_run(Packing::$packing, $value.to_le_bytes()) { Ok(()) } else { $tagged }
        }
    )+)*};
}

impl Serializer for &mut Encoder {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    packable! {
        |it, value| it.natural(value.into()),
            serialize_u8(u8) => U8 serialize_u16(u16) => U16 serialize_u32(u32) => U32 serialize_u64(u64) => U64;
        |it, value| it.integer(value.into()),
            serialize_i8(i8) => I8 serialize_i16(i16) => I16 serialize_i32(i32) => I32 serialize_i64(i64) => I64;
        |it, value| it.scalar(Scalar::F32(value)), serialize_f32(f32) => F32;
        |it, value| it.scalar(Scalar::F64(value)), serialize_f64(f64) => F64;
    }

    fn serialize_u128(self, value: u128) -> Written {
        self.natural(value)
    }

    fn serialize_i128(self, value: i128) -> Written {
        self.integer(value)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn serialize_bool(self, value: bool) -> Written {
        self.scalar(Scalar::Bool(value))
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Written {
        self.scalar(Scalar::Text(value))
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.scalar(Scalar::Bytes(value))
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn serialize_none(self) -> Written {
        self.scalar(Scalar::None)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        attempt!(self.open(tag::SOME));
        attempt!(value.serialize(&mut *self));
        self.ascend();
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn serialize_unit(self) -> Written {
        self.scalar(Scalar::Unit)
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Written {
        self.serialize_unit()
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Written {
        self.bytes.push(tag::NAME);
        self.field_name(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        attempt!(self.descend());
        attempt!(value.serialize(&mut *self));
        self.ascend();
        Ok(())
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        attempt!(self.open_variant(variant));
        attempt!(value.serialize(&mut *self));
        self.close()
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn serialize_seq(self, len: Option<usize>) -> Result<Self, Fault> {
        self.open(tag::LIST)?.begin_run(len)?;
        Ok(self)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<Self, Fault> {
        self.serialize_seq(Some(len))
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<Self, Fault> {
        self.serialize_seq(Some(len))
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Self, Fault> {
        self.open(tag::MAP)
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Fault> {
        self.open(tag::RECORD)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        len: usize,
    ) -> Result<Self, Fault> {
        self.open_variant(name)?;
        self.serialize_seq(Some(len))
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self, Fault> {
        self.open_variant(name)?;
        self.open(tag::RECORD)
    }

    /// serde's own version compiles several of the iterator's adapters for each type of item.
    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let items = items.into_iter();
        attempt!(self.serialize_seq(items.size_hint().1));
        for item in items {
            attempt!(item.serialize(&mut *self));
        }
        self.close()
    }

    fn is_human_readable(&self) -> bool {
        self.form_matters.set(true);
        self.form == Form::Readable
    }
}

macro_rules! compound {
    ($($trait:ident, is_variant = $is_variant:literal: $($method:ident($($name:ident)?))+;)*) => {$(
        impl ser::$trait for &mut Encoder {
            type Ok = ();
            type Error = Fault;

            $(#[inline] fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Written {
                $(attempt!(self.field_name($name));)?
                value.serialize(&mut **self)
            })+

            #[inline]
            fn end(self) -> Written {
                if $is_variant {
                    attempt!(self.close());
                }
                self.close()
            }
        }
    )*};
}

compound! {
    SerializeSeq, is_variant = false: serialize_element();
    SerializeTuple, is_variant = false: serialize_element();
    SerializeTupleStruct, is_variant = false: serialize_field();
    SerializeTupleVariant, is_variant = true: serialize_field();
    SerializeMap, is_variant = false: serialize_key() serialize_value();
    SerializeStruct, is_variant = false: serialize_field(name);
    SerializeStructVariant, is_variant = true: serialize_field(name);
}
