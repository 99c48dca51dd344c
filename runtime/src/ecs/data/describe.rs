//! Turns a value into a [`Value`], with whatever its type offers.
//!
//! tickwork's derives implement [`Describe`] field by field. For each field a probe takes the first
//! of these that its type has: `Describe`, `Serialize`, `Debug`, `Hash`. So a game marks nothing.

use std::any::type_name;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::checksum::Checksummer;
use super::excerpt;
use super::large_list;
use super::paged_vec::PagedVec;
use super::value::Value;
use crate::base::collections::{IndexMap, IndexSet};
use crate::ecs::access::without_modules;
use crate::ecs::entity::Entity;

/// A type whose parts are known.
#[doc(hidden)]
pub trait Describe {
    fn describe(&self) -> Value;

    /// A quicker description of many values, where one is wanted and there is one.
    fn describe_lazily(_: &[Self]) -> Option<Value>
    where
        Self: Sized,
    {
        None
    }
}

/// A way to describe a `T`.
pub type DescribeFn<T> = fn(&T) -> Value;

impl Value {
    #[doc(hidden)]
    pub fn of<T>(value: &T, describe: Option<DescribeFn<T>>) -> Self {
        describe.map_or_else(|| Self::unknown(type_name::<T>()), |describe| describe(value))
    }

    pub(crate) fn unknown(type_path: &str) -> Self {
        Self::Opaque(format!("<{}>", without_modules(type_path)))
    }

    pub(crate) fn by_debug<T: Debug>(value: &T) -> Self {
        Self::Opaque(format!("{value:?}"))
    }

    /// The hash says nothing by itself, but it shows whether two values differ.
    pub(crate) fn by_hash<T: Hash>(value: &T) -> Self {
        let mut sum = Checksummer::new(0);
        Checksummer::by_hash(value, &mut sum);
        Self::Opaque(format!("<{} #{:08x}>", without_modules(type_name::<T>()), sum.finish() >> 32))
    }

    fn of_integer<T: Copy + Debug + TryInto<i128>>(number: T) -> Self {
        number.try_into().map_or_else(|_| Self::by_debug(&number), Self::Int)
    }

    fn list<'a, T: Describe + 'a>(items: impl IntoIterator<Item = &'a T>) -> Self {
        if excerpt::is_wanted() {
            return excerpt::of(items.into_iter(), None, |item| T::describe(item));
        }
        Self::List(items.into_iter().map(T::describe).collect())
    }

    fn map<'a, K: Describe + 'a, V: Describe + 'a>(
        entries: impl IntoIterator<Item = (&'a K, &'a V)>,
    ) -> Self {
        if excerpt::is_wanted() {
            let key = |entry: &(&K, &V)| entry.0.describe();
            return excerpt::of(entries.into_iter(), Some(&key), |entry| entry.1.describe());
        }
        Self::Map(entries.into_iter().map(|(k, v)| (k.describe(), v.describe())).collect())
    }

    /// Gives a collection whose order means nothing the same order in every process. An excerpt
    /// keeps the order that the collection has.
    pub(super) fn sorted(mut self) -> Self {
        match &mut self {
            Self::List(items) => items.sort_by_cached_key(ToString::to_string),
            Self::Map(entries) => entries.sort_by_cached_key(|(key, _)| key.to_string()),
            _ => {}
        }
        self
    }
}

/// Implements [`Describe`] for each type, with the given expression as the method's body.
macro_rules! describe_impls {
    ($([$($generics:tt)*] $type:ty: |$this:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> $crate::ecs::Describe for $type {
            fn describe(&self) -> $crate::ecs::Value {
                let $this = self;
                $body
            }
        }
    )*};
}

pub(crate) use describe_impls;

/// Implements [`Describe`] for plain values, with an expression that says if two slices are the same.
macro_rules! numbers {
    ($($type:ty),*: |$this:ident| $body:expr; $are_same:expr) => {$(
        impl Describe for $type {
            fn describe(&self) -> Value {
                let $this = self;
                $body
            }

            fn describe_lazily(items: &[Self]) -> Option<Value> {
                large_list::of_numbers(items, Self::describe, $are_same)
            }
        }
    )*};
}

numbers! {
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize:
    |it| Value::of_integer(*it); |a, b| a == b
}
numbers!(bool: |it| Value::Bool(*it); |a, b| a == b);
numbers!(f32: |it| Value::F32(*it); |a, b| a.iter().map(|x| x.to_bits()).eq(b.iter().map(|x| x.to_bits())));
numbers!(f64: |it| Value::F64(*it); |a, b| a.iter().map(|x| x.to_bits()).eq(b.iter().map(|x| x.to_bits())));

describe_impls! {
    [] char: |it| Value::Text(it.to_string());
    [] str: |it| Value::Text(it.to_owned());
    [] String: |it| Value::Text(it.clone());
    [] Cow<'_, str>: |it| Value::Text(it.to_string());
    [] Entity: |it| Value::Entity(*it);

    [T: Describe + ?Sized] &T: |it| (**it).describe();
    [T: Describe + ?Sized] Box<T>: |it| (**it).describe();
    [T: Describe + ?Sized] Arc<T>: |it| (**it).describe();
    [T: Describe] Option<T>: |it| match it {
        Some(inner) => Value::of_variant("Some", [("0", inner.describe())]),
        None => Value::of_variant("None", []),
    };

    [T: Describe, const N: usize] [T; N]: |it| it[..].describe();
    [T: Describe] [T]: |it| T::describe_lazily(it).unwrap_or_else(|| Value::list(it));
    [T: Describe] Vec<T>: |it| it[..].describe();
    [T: Describe + Send + Sync + 'static] PagedVec<T>: |it| {
        large_list::of_pages(it, T::describe).unwrap_or_else(|| Value::list(it))
    };
    [T: Describe] VecDeque<T>: |it| Value::list(it);
    [T: Describe] BTreeSet<T>: |it| Value::list(it);
    [T: Describe, S] HashSet<T, S>: |it| Value::list(it).sorted();
    [T: Describe] IndexSet<T>: |it| Value::list(it);
    [K: Describe, V: Describe] IndexMap<K, V>: |it| Value::map(it);
    [K: Describe, V: Describe] BTreeMap<K, V>: |it| Value::map(it);
    [K: Describe, V: Describe, S] HashMap<K, V, S>: |it| Value::map(it).sorted();
}

macro_rules! tuple {
    ($($item:ident $index:tt)*) => {
        impl<$($item: Describe),*> Describe for ($($item,)*) {
            fn describe(&self) -> Value {
                Value::of_struct("", [$((stringify!($index), self.$index.describe())),*])
            }
        }
    };
}

for_tuples!(tuple);

#[cfg(feature = "serde")]
mod by_serde {
    use super::{PagedVec, Value, excerpt, large_list, type_name, without_modules};
    use crate::ecs::codec::{Decoder, Encoder, Fault, Form, Tree};

    impl Value {
        pub(crate) fn by_serde<T: serde::Serialize>(value: &T) -> Self {
            Self::serialized(type_name::<T>(), value)
        }

        pub(crate) fn pages_by_serde<T: serde::Serialize + Send + Sync + 'static>(
            list: &PagedVec<T>,
        ) -> Self {
            large_list::of_pages(list, Self::item_by_serde).unwrap_or_else(|| Self::by_serde(list))
        }

        /// Describes an item as it is described within its collection, which gives it no type's name.
        pub(in crate::ecs::data) fn item_by_serde<T: serde::Serialize>(item: &T) -> Self {
            Self::serialized(type_name::<Vec<T>>(), item)
        }

        fn serialized<T: serde::Serialize>(type_path: &str, value: &T) -> Self {
            let in_part = || value.serialize(excerpt::by_serde::Collections).ok();
            excerpt::is_wanted().then(in_part).flatten().unwrap_or_else(|| {
                Self::as_written(type_path, &|encoder| encoder.write_as(Form::Readable, value))
            })
        }

        /// Describes the one value that `write` encodes.
        pub(in crate::ecs::data) fn as_written(
            type_path: &str,
            write: &dyn Fn(&mut Encoder) -> Result<(), Fault>,
        ) -> Self {
            let mut encoder = Encoder::new(Vec::new());
            let bytes = write(&mut encoder).map(|()| encoder.into_bytes());
            match bytes.and_then(|bytes| Decoder::new(&bytes, usize::MAX).tree()).map(Self::of_tree)
            {
                Ok(Self::Struct(_, fields)) if !type_path.contains('<') => {
                    Self::Struct(without_modules(type_path), fields)
                }
                Ok(value) => value,
                Err(_) => Self::unknown(type_path),
            }
        }

        pub(crate) fn of_tree(tree: Tree) -> Self {
            match tree {
                Tree::Unit => Self::of_struct("", []),
                Tree::Bool(value) => Self::Bool(value),
                Tree::Natural(value) => super::Describe::describe(&value),
                Tree::Negative(value) => Self::Int(value),
                Tree::F32(value) => Self::F32(value),
                Tree::F64(value) => Self::F64(value),
                Tree::Text(text) => Self::Text(text),
                Tree::Bytes(bytes) => Self::list(&bytes),
                Tree::None => Self::of_variant("None", []),
                Tree::Some(inner) => Self::of_variant("Some", [("0", Self::of_tree(*inner))]),
                Tree::Name(name) => Self::Variant(name, Vec::new()),
                Tree::List(items) => Self::List(items.into_iter().map(Self::of_tree).collect()),
                Tree::Map(entries) => {
                    let entries = entries.into_iter();
                    Self::Map(entries.map(|(k, v)| (Self::of_tree(k), Self::of_tree(v))).collect())
                        .sorted()
                }
                Tree::Record(fields) => {
                    let fields = fields.into_iter().map(|(name, it)| (name, Self::of_tree(it)));
                    Self::Struct(String::new(), fields.collect())
                }
            }
        }
    }
}
