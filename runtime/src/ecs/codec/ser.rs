//! How each of serde's kinds of value is written.

use serde::{Serialize, Serializer, ser};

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

    #[inline]
    fn open(&mut self, tag: u8) -> Result<&mut Self, Fault> {
        self.descend()?;
        self.bytes.push(tag);
        Ok(self)
    }

    /// A variant with data is a record of one field.
    #[inline]
    fn open_variant(&mut self, variant: &str) -> Result<&mut Self, Fault> {
        self.open(tag::RECORD)?.name(variant)?;
        Ok(self)
    }

    #[inline]
    fn close(&mut self, levels: usize) -> Written {
        (0..levels).try_for_each(|_| {
            self.ascend();
            self.tagged(tag::END, &[])
        })
    }

    #[inline]
    fn inner<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.descend()?;
        self.write(value)?;
        self.ascend();
        Ok(())
    }
}

macro_rules! widened {
    ($wide:ident: $($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Written {
            self.$wide(value.into())
        }
    )*};
}

/// The methods that begin a compound value, each with its unused arguments and its tag.
macro_rules! opening {
    ($($method:ident($($unused:ty),*) => $tag:ident;)*) => {$(
        #[inline]
        fn $method(self, $(_: $unused),*) -> Result<Self, Fault> {
            self.open(tag::$tag)
        }
    )*};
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

    widened!(serialize_u128: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64));
    widened!(serialize_i128: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64));

    #[inline]
    fn serialize_u128(self, value: u128) -> Written {
        match u8::try_from(value) {
            Ok(small) if small < tag::SMALL => self.tagged(tag::SMALL + small, &[]),
            _ => self.tagged(tag::NATURAL, &[]).map(|()| self.number(value)),
        }
    }

    #[inline]
    fn serialize_i128(self, value: i128) -> Written {
        match u128::try_from(value) {
            Ok(natural) => self.serialize_u128(natural),
            Err(_) => self.tagged(tag::NEGATIVE, &[]).map(|()| self.number(!value.cast_unsigned())),
        }
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Written {
        self.tagged(if value { tag::TRUE } else { tag::FALSE }, &[])
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Written {
        self.tagged(tag::F32, &value.to_le_bytes())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Written {
        self.tagged(tag::F64, &value.to_le_bytes())
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Written {
        self.tagged(tag::TEXT, &[]).map(|()| self.blob(value.as_bytes()))
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.tagged(tag::BYTES, &[]).map(|()| self.blob(value))
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.tagged(tag::NONE, &[])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.bytes.push(tag::SOME);
        self.inner(value)
    }

    #[inline]
    fn serialize_unit(self) -> Written {
        self.tagged(tag::UNIT, &[])
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Written {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        self.bytes.push(tag::NAME);
        self.name(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        self.inner(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Written {
        self.open_variant(variant)?.write(value)?;
        self.close(1)
    }

    opening! {
        serialize_seq(Option<usize>) => LIST;
        serialize_tuple(usize) => LIST;
        serialize_tuple_struct(&str, usize) => LIST;
        serialize_map(Option<usize>) => MAP;
        serialize_struct(&str, usize) => RECORD;
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Self, Fault> {
        self.open_variant(name)?.open(tag::LIST)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &str,
        _: usize,
    ) -> Result<Self, Fault> {
        self.open_variant(name)?.open(tag::RECORD)
    }

    fn is_human_readable(&self) -> bool {
        self.form_matters.set(true);
        self.form == Form::Readable
    }
}

macro_rules! compound {
    ($($trait:ident, $levels:literal: $($method:ident($($name:ident)?))+;)*) => {$(
        impl ser::$trait for &mut Encoder {
            type Ok = ();
            type Error = Fault;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Written {
                $(self.name($name)?;)?
                self.write(value)
            })+

            #[inline]
            fn end(self) -> Written {
                self.close($levels)
            }
        }
    )*};
}

compound! {
    SerializeSeq, 1: serialize_element();
    SerializeTuple, 1: serialize_element();
    SerializeTupleStruct, 1: serialize_field();
    SerializeTupleVariant, 2: serialize_field();
    SerializeMap, 1: serialize_key() serialize_value();
    SerializeStruct, 1: serialize_field(name);
    SerializeStructVariant, 2: serialize_field(name);
}
