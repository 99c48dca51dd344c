//! Feeds a checksum from `Serialize`, for the state of a library that knows nothing of checksums.

use std::any::type_name;
use std::hash::Hasher;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer, ser};

use super::{Checksum, Checksummer};
use crate::ecs::codec::Fault;

type Fed = Result<(), Fault>;

impl Checksummer {
    #[inline]
    pub(crate) fn by_serde<T: Serialize>(value: &T, sum: &mut Self) {
        if value.serialize(Feeder(sum)).is_err() {
            sum.field(value, None, type_name::<T>());
        }
    }
}

/// Whether the serializer `S` is the one that feeds a checksum. It has a lifetime, and so no `TypeId`.
pub(super) fn feeds_checksum<S: Serializer>() -> bool {
    type_name::<S>() == type_name::<Feeder<'_>>()
}

struct Feeder<'a>(&'a mut Checksummer);

impl Feeder<'_> {
    #[expect(clippy::unnecessary_wraps, reason = "it ends the methods of `Serializer`")]
    fn feed(self, value: impl Checksum) -> Fed {
        value.checksum(self.0);
        Ok(())
    }

    #[expect(clippy::unnecessary_wraps, reason = "as above")]
    fn variant(self, index: u32) -> Result<Self, Fault> {
        self.0.write_u32(index);
        Ok(self)
    }

    /// Feeds one element. A 1 before each and a 0 after the last tell `[a], [b]` from `[a, b], []`.
    #[inline]
    fn part<T: Serialize + ?Sized>(&mut self, value: &T) -> Fed {
        self.0.write_u8(1);
        value.serialize(Feeder(self.0))
    }
}

/// A collection whose order may differ from process to process, so that its items are added up.
struct Unordered<'a> {
    feeder: Feeder<'a>,
    item: Checksummer,
    total: u64,
}

impl<'a> Unordered<'a> {
    #[inline]
    fn new(feeder: Feeder<'a>) -> Self {
        Self { feeder, item: Checksummer::new(0), total: 0 }
    }

    #[inline]
    fn end_item(&mut self) {
        self.total = self.total.wrapping_add(self.item.finish());
        self.feeder.0.has_hash_table |= self.item.has_hash_table;
    }
}

/// Whether the named collection or iterator gives its items in an order that means nothing.
///
/// serde has no kind of value for a set, so only the type's name can tell. An adapter such as `Map`
/// has the order of the iterators that it is made of.
fn is_unordered(name: &str) -> bool {
    const MODULES: [&str; 3] =
        ["std::collections::hash::", "hashbrown::", "alloc::collections::binary_heap::"];
    let (path, mut arguments) = split_type(name);
    match path.strip_prefix("core::iter::adapters::") {
        Some("chain::Chain" | "zip::Zip" | "flatten::FlatMap") => {
            arguments.take(2).any(is_unordered)
        }
        // The inner collections are named only as the last argument of the outer iterator.
        Some("flatten::Flatten") => arguments.any(|outer| {
            is_unordered(outer)
                || split_type(outer).1.reduce(|_, later| later).is_some_and(is_unordered)
        }),
        Some(_) => arguments.next().is_some_and(is_unordered),
        None => {
            MODULES.iter().any(|module| path.starts_with(module))
                || path.ends_with("HashSet")
                || path.ends_with("BinaryHeap")
        }
    }
}

/// Whether the named type is the standard library's `HashMap` or `HashSet`.
fn is_hash_table(name: &str) -> bool {
    name.starts_with("&std::collections::hash::")
}

/// The path and the generic arguments in a type's name, behind any references.
fn split_type(name: &str) -> (&str, impl Iterator<Item = &str>) {
    let name = name.trim_start_matches(['&', ' ']).trim_start_matches("mut ");
    let (path, arguments) = name.split_once('<').unwrap_or((name, ""));
    let mut depth = 0;
    let ends_argument = move |character| {
        depth +=
            i32::from(matches!(character, '<' | '(')) - i32::from(matches!(character, '>' | ')'));
        depth == 0 && character == ','
    };
    (path, arguments.split(ends_argument))
}

macro_rules! plain {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Fed {
            self.feed(value)
        }
    )*};
}

impl<'a> Serializer for Feeder<'a> {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Unordered<'a>;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    plain! {
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_f32(f32) serialize_f64(f64) serialize_bool(bool) serialize_char(char)
        serialize_str(&str) serialize_bytes(&[u8])
    }

    fn serialize_none(self) -> Fed {
        self.feed(0_u8)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Fed {
        self.part(value)
    }

    fn serialize_unit(self) -> Fed {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Fed {
        Ok(())
    }

    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> Fed {
        self.feed(index)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Fed {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Fed {
        self.0.write_u32(index);
        value.serialize(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Fault> {
        Ok(self)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(mut self, items: I) -> Fed {
        if is_unordered(type_name::<I>()) {
            self.0.has_hash_table |= is_hash_table(type_name::<I>());
            let mut set = Unordered::new(self);
            for item in items {
                attempt!(set.serialize_key(&item));
                set.end_item();
            }
            return set.end();
        }
        for item in items {
            attempt!(self.part(&item));
        }
        ser::SerializeSeq::end(self)
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Fed {
        self.0.has_hash_table |= is_hash_table(type_name::<I>());
        let mut map = Unordered::new(self);
        for (key, value) in entries {
            attempt!(map.serialize_key(&key));
            attempt!(map.serialize_value(&value));
        }
        map.end()
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Fault> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, Fault> {
        Ok(self)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Self, Fault> {
        self.variant(index)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Unordered<'a>, Fault> {
        Ok(Unordered::new(self))
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Fault> {
        Ok(self)
    }

    fn serialize_struct_variant(self, _: &str, at: u32, _: &str, _: usize) -> Result<Self, Fault> {
        self.variant(at)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! ordered {
    ($($trait:ident::$method:ident($($name:ident)?);)*) => {$(
        impl ser::$trait for Feeder<'_> {
            type Ok = ();
            type Error = Fault;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: &'static $name,)? value: &T) -> Fed {
                self.part(value)
            }

            $(fn skip_field(&mut self, _: &'static $name) -> Fed {
                Feeder(self.0).feed(2_u8)
            })?

            fn end(self) -> Fed {
                self.feed(0_u8)
            }
        }
    )*};
}

ordered! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(str);
    SerializeStructVariant::serialize_field(str);
}

impl SerializeMap for Unordered<'_> {
    type Ok = ();
    type Error = Fault;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Fed {
        self.item = Checksummer::new(0);
        key.serialize(Feeder(&mut self.item))
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Fed {
        attempt!(value.serialize(Feeder(&mut self.item)));
        self.end_item();
        Ok(())
    }

    fn end(self) -> Fed {
        self.feeder.feed(self.total)
    }
}
