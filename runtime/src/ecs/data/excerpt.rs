//! Describes a part of a large value, at a cost that follows the part and not the whole.
//!
//! [`Describe`](super::Describe) takes no argument that could say which part is wanted. So
//! [`Value::excerpt`] leaves a [`Focus`] in a thread-local, and each list or map asks that which of its
//! items to describe. A collection does not know its own path, only how many others enclose it.

use std::cell::RefCell;
use std::ops::Range;

use super::value::{Excerpt, Value};

/// How many items are described of a collection that lies within the wanted items.
const NESTED_ITEMS: usize = 8;

struct Focus {
    /// For each collection on the way to the wanted part, the rest of the path from there.
    paths: Vec<String>,
    /// The wanted items of the collections below those.
    items: Range<usize>,
    /// How many collections enclose what is being described.
    depth: usize,
}

thread_local! {
    static FOCUS: RefCell<Option<Focus>> = const { RefCell::new(None) };
}

/// Ends the focus, even after a panic.
struct Focused;

impl Drop for Focused {
    fn drop(&mut self) {
        FOCUS.set(None);
    }
}

/// Whether the running description is for [`Value::excerpt`].
pub(super) fn is_wanted() -> bool {
    FOCUS.with_borrow(Option::is_some)
}

/// Describes those of a collection's items that are in focus. An item of a map is named by `key`.
pub(super) fn of<T>(
    items: impl Iterator<Item = T>,
    key: Option<&dyn Fn(&T) -> Value>,
    describe: impl Fn(&T) -> Value,
) -> Value {
    let (path, wanted) = FOCUS.with_borrow_mut(|focus| {
        let focus = focus.as_mut().expect("an excerpt is wanted");
        let is_nested = focus.depth > focus.paths.len();
        let path = focus.paths.get(focus.depth).cloned();
        focus.depth += 1;
        (path, if is_nested { 0..NESTED_ITEMS } else { focus.items.clone() })
    });
    let len = items.size_hint().0;
    let wanted = match (&path, key) {
        (None, _) => wanted.start.min(len.saturating_sub(1))..wanted.end,
        (Some(_), Some(_)) => 0..len,
        (Some(path), None) => {
            let index = path.split('.').next().and_then(|it| it.parse().ok()).unwrap_or(len);
            index..index.saturating_add(1)
        }
    };
    let parts = items
        .enumerate()
        .skip(wanted.start)
        .take(wanted.len())
        .map(|(at, item)| (key.map_or_else(|| at.to_string(), |key| key(&item).to_string()), item))
        .filter(|(name, _)| path.as_ref().is_none_or(|path| below(path, name).is_some()))
        .map(|(name, item)| (name, describe(&item)))
        .collect();
    FOCUS.with_borrow_mut(|focus| focus.iter_mut().for_each(|focus| focus.depth -= 1));
    Value::Excerpt(Box::new(Excerpt { is_map: key.is_some(), len, first: wanted.start, parts }))
}

/// The rest of a path that begins with `name`.
fn below<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    match path.strip_prefix(name)? {
        "" => Some(""),
        rest => rest.strip_prefix('.'),
    }
}

impl Value {
    /// The part at `path` of the value that `describe` gives. The lists and maps in that part hold
    /// only their `items`, and those within the items only their first few.
    pub(crate) fn excerpt(
        path: &str,
        items: &Range<usize>,
        describe: impl Fn() -> Self,
    ) -> Option<Self> {
        // Which names of the path are those of items shows only on the way, so each collection
        // that is met takes one more description.
        let mut paths = Vec::new();
        'describing: loop {
            let focused = Focused;
            FOCUS.set(Some(Focus { paths: paths.clone(), items: items.clone(), depth: 0 }));
            let whole = describe();
            drop(focused);
            if path.is_empty() {
                return Some(whole);
            }
            let (mut value, mut rest, mut depth) = (&whole, path, 0);
            while !rest.is_empty() {
                if let Self::Excerpt(_) = value.unwrapped() {
                    if depth == paths.len() {
                        paths.push(rest.to_owned());
                        continue 'describing;
                    }
                    depth += 1;
                }
                (value, rest) =
                    value.parts().find_map(|(name, part)| Some((part, below(rest, &name)?)))?;
            }
            return Some(value.unwrapped().clone());
        }
    }
}

/// Excerpts of collections whose items have only `Serialize`, such as a `Vec` of a plain enum.
#[cfg(feature = "serde")]
pub(super) mod by_serde {
    use std::fmt::Error;

    use serde::ser::{Impossible, Serialize, Serializer};

    use super::Value;

    /// A serializer that accepts only the standard collections, which hand it an iterator.
    pub(in crate::ecs::data) struct Collections;

    type Refused = Impossible<Value, Error>;

    macro_rules! refuse {
        ($($method:ident $(<$generic:ident>)? ($($argument:ty),*) -> $output:ty;)*) => {$(
            fn $method$(<$generic: Serialize + ?Sized>)?(self, $(_: $argument),*) -> Result<$output, Error> {
                Err(Error)
            }
        )*};
    }

    /// An excerpt tells the collection's length, so the iterator must know that.
    fn sized<I: IntoIterator>(items: I) -> Result<I::IntoIter, Error> {
        let items = items.into_iter();
        let (least, most) = items.size_hint();
        if most == Some(least) { Ok(items) } else { Err(Error) }
    }

    impl Serializer for Collections {
        type Ok = Value;
        type Error = Error;
        type SerializeSeq = Refused;
        type SerializeTuple = Refused;
        type SerializeTupleStruct = Refused;
        type SerializeTupleVariant = Refused;
        type SerializeMap = Refused;
        type SerializeStruct = Refused;
        type SerializeStructVariant = Refused;

        fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<Value, Error> {
            Ok(super::of(sized(items)?, None, Value::item_by_serde))
        }

        fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
            self,
            entries: I,
        ) -> Result<Value, Error> {
            let key = |entry: &(K, V)| Value::item_by_serde(&entry.0);
            Ok(super::of(sized(entries)?, Some(&key), |entry| Value::item_by_serde(&entry.1)))
        }

        refuse! {
            serialize_bool(bool) -> Value; serialize_char(char) -> Value;
            serialize_i8(i8) -> Value; serialize_i16(i16) -> Value;
            serialize_i32(i32) -> Value; serialize_i64(i64) -> Value;
            serialize_u8(u8) -> Value; serialize_u16(u16) -> Value;
            serialize_u32(u32) -> Value; serialize_u64(u64) -> Value;
            serialize_f32(f32) -> Value; serialize_f64(f64) -> Value;
            serialize_str(&str) -> Value; serialize_bytes(&[u8]) -> Value;
            serialize_none() -> Value; serialize_some<T>(&T) -> Value;
            serialize_unit() -> Value; serialize_unit_struct(&str) -> Value;
            serialize_unit_variant(&str, u32, &str) -> Value;
            serialize_newtype_struct<T>(&str, &T) -> Value;
            serialize_newtype_variant<T>(&str, u32, &str, &T) -> Value;
            serialize_seq(Option<usize>) -> Refused; serialize_map(Option<usize>) -> Refused;
            serialize_tuple(usize) -> Refused; serialize_tuple_struct(&str, usize) -> Refused;
            serialize_tuple_variant(&str, u32, &str, usize) -> Refused;
            serialize_struct(&str, usize) -> Refused;
            serialize_struct_variant(&str, u32, &str, usize) -> Refused;
        }
    }
}
