//! A copy of any value as plain data, for tools that do not know its type.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::ecs::entity::Entity;

/// The contents of a component or a singleton. It prints much as a derived `Debug` would.
///
/// Two values are equal if they look the same to a checksum: a NaN equals any NaN, and `0.0`
/// differs from `-0.0`.
#[derive(Clone)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An integer of any width.
    Int(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A string or a `char`.
    Text(String),
    /// An entity's id.
    Entity(Entity),
    /// An array, a list or a set. The items of a hash set are sorted by their text.
    List(Vec<Value>),
    /// The entries of a map. Those of a hash map are sorted by the text of their keys.
    Map(Vec<(Value, Value)>),
    /// A struct's name, which is empty for a tuple, and its fields. Unnamed ones are numbered from 0.
    Struct(String, Vec<(String, Value)>),
    /// The name of an enum's variant, and its fields.
    Variant(String, Vec<(String, Value)>),
    /// A field that is marked `#[checksum(skip)]`. Comparisons of two simulations pass over it.
    Unchecked(Box<Value>),
    /// A value whose parts are unknown: its `Debug` text, or else the name of its type.
    Opaque(String),
    /// A part of a list or a map. Only tickwork's own tools ask for one.
    #[doc(hidden)]
    Excerpt(Box<Excerpt>),
    /// A list whose items are described on demand. Only tickwork's own tools ask for one.
    #[doc(hidden)]
    Large(Arc<dyn LargeList>),
}

/// A copy of a list, which describes its items on demand.
#[doc(hidden)]
pub trait LargeList: Any + Send + Sync {
    fn count(&self) -> usize;
    fn item(&self, index: usize) -> Value;
    /// The ranges, in order, outside which the items that both lists have are equal. `None` if the
    /// other list is of another type.
    fn may_differ(&self, other: &dyn Any) -> Option<Vec<Range<usize>>>;
}

/// The indexes, in order, outside which two lists are equal.
pub(super) fn doubtful_items(a: &dyn LargeList, b: &dyn LargeList) -> impl Iterator<Item = usize> {
    let shared = a.count().min(b.count());
    let ranges = a.may_differ(b).unwrap_or_else(|| std::iter::once(0..shared).collect());
    ranges.into_iter().flatten().chain(shared..a.count().max(b.count()))
}

/// Some of the items of a list, or of the entries of a map.
#[derive(Clone, PartialEq)]
#[doc(hidden)]
pub struct Excerpt {
    pub(crate) is_map: bool,
    /// The length of the whole collection.
    pub(crate) len: usize,
    /// The position of the first of `parts` in it.
    pub(crate) first: usize,
    /// Each with its name in a path.
    pub(crate) parts: Vec<(String, Value)>,
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_map { "{" } else { "[" })?;
        for (at, (name, part)) in self.parts.iter().enumerate() {
            let comma = if at == 0 { "" } else { ", " };
            if self.is_map {
                write!(f, "{comma}{name}: {part}")
            } else {
                write!(f, "{comma}{part}")
            }?;
        }
        if self.parts.len() < self.len {
            write!(f, ", … {} in all", self.len)?;
        }
        f.write_str(if self.is_map { "}" } else { "]" })
    }
}

fn named<const N: usize>(fields: [(&str, Value); N]) -> Vec<(String, Value)> {
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

impl Value {
    #[doc(hidden)]
    pub fn of_struct<const N: usize>(name: &str, fields: [(&str, Self); N]) -> Self {
        Self::Struct(name.to_owned(), named(fields))
    }

    #[doc(hidden)]
    pub fn of_variant<const N: usize>(name: &str, fields: [(&str, Self); N]) -> Self {
        Self::Variant(name.to_owned(), named(fields))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn unchecked(self) -> Self {
        Self::Unchecked(Box::new(self))
    }

    /// The part that a path names: `"position.x"`, or `"items.3"`. The empty path is the value itself.
    pub fn get(&self, path: &str) -> Option<&Self> {
        if path.is_empty() {
            return Some(self.unwrapped());
        }
        // A map's key may hold a dot, so the path is matched against the names and not split.
        self.parts().find_map(|(name, part)| match path.strip_prefix(&name)? {
            "" => part.get(""),
            rest => part.get(rest.strip_prefix('.')?),
        })
    }

    /// The value as a number, if it is one.
    #[expect(clippy::cast_precision_loss, reason = "the caller asks for a float")]
    pub fn as_f64(&self) -> Option<f64> {
        match *self.unwrapped() {
            Self::Int(number) => Some(number as f64),
            Self::F32(number) => Some(number.into()),
            Self::F64(number) => Some(number),
            _ => None,
        }
    }

    /// A copy in which each [`Value::Large`] is a plain list.
    pub(crate) fn expanded(&self) -> Self {
        let all = |fields: &[(String, Self)]| {
            fields.iter().map(|(name, field)| (name.clone(), field.expanded())).collect()
        };
        match self {
            Self::Large(list) => Self::List((0..list.count()).map(|at| list.item(at)).collect()),
            Self::List(items) => Self::List(items.iter().map(Self::expanded).collect()),
            Self::Map(entries) => {
                Self::Map(entries.iter().map(|(k, v)| (k.expanded(), v.expanded())).collect())
            }
            Self::Struct(name, fields) => Self::Struct(name.clone(), all(fields)),
            Self::Variant(name, fields) => Self::Variant(name.clone(), all(fields)),
            Self::Unchecked(inner) => inner.expanded().unchecked(),
            other => other.clone(),
        }
    }

    /// The value inside any [`Value::Unchecked`].
    pub(crate) fn unwrapped(&self) -> &Self {
        if let Self::Unchecked(inner) = self { inner.unwrapped() } else { self }
    }

    /// The fields, items or entries, each with its name in a path.
    pub(crate) fn parts(&self) -> Box<dyn Iterator<Item = (String, &Self)> + '_> {
        match self.unwrapped() {
            Self::Struct(_, fields) | Self::Variant(_, fields) => {
                Box::new(fields.iter().map(|(name, value)| (name.clone(), value)))
            }
            Self::List(items) => {
                Box::new(items.iter().enumerate().map(|(at, item)| (at.to_string(), item)))
            }
            Self::Map(entries) => {
                Box::new(entries.iter().map(|(key, value)| (key.to_string(), value)))
            }
            Self::Excerpt(it) => Box::new(it.parts.iter().map(|(name, part)| (name.clone(), part))),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// Visits each *leaf*, with its path, except those that are unchecked. A leaf is a value without
    /// parts or, since that is data too, the name of a variant that has some.
    pub(crate) fn for_each_leaf(&self, path: &mut String, visit: &mut dyn FnMut(&str, &Self)) {
        let mut parts = self.parts().peekable();
        match self {
            Self::Unchecked(_) => return,
            _ if parts.peek().is_none() => visit(path, self),
            Self::Variant(name, _) => visit(path, &Self::Opaque(format!("{name}(..)"))),
            _ => {}
        }
        let len = path.len();
        for (name, part) in parts {
            path.extend([if len == 0 { "" } else { "." }, &name]);
            part.for_each_leaf(path, visit);
            path.truncate(len);
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        match (self.unwrapped(), other.unwrapped()) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::F32(a), Self::F32(b)) => same((*a).into(), (*b).into()),
            (Self::F64(a), Self::F64(b)) => same(*a, *b),
            (Self::Text(a), Self::Text(b)) | (Self::Opaque(a), Self::Opaque(b)) => a == b,
            (Self::Entity(a), Self::Entity(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            (Self::Large(a), Self::Large(b)) => {
                a.count() == b.count()
                    && doubtful_items(&**a, &**b).all(|at| a.item(at) == b.item(at))
            }
            (Self::Excerpt(a), Self::Excerpt(b)) => a == b,
            (Self::Struct(a, x), Self::Struct(b, y))
            | (Self::Variant(a, x), Self::Variant(b, y)) => a == b && x == y,
            _ => false,
        }
    }
}

/// With `{:#}` each part is on a line of its own.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Entity(entity) => write!(f, "{entity:?}"),
            Self::List(items) => f.debug_list().entries(items).finish(),
            Self::Map(entries) => {
                f.debug_map().entries(entries.iter().map(|(k, v)| (k, v))).finish()
            }
            Self::Struct(name, fields) | Self::Variant(name, fields) => match fields.first() {
                None if name.is_empty() => f.write_str("()"),
                Some((first, _)) if first != "0" => {
                    let mut out = f.debug_struct(name);
                    fields
                        .iter()
                        .fold(&mut out, |out, (name, value)| out.field(name, value))
                        .finish()
                }
                _ => {
                    let mut out = f.debug_tuple(name);
                    fields.iter().fold(&mut out, |out, (_, value)| out.field(value)).finish()
                }
            },
            Self::Unchecked(inner) => inner.fmt(f),
            Self::Opaque(text) => f.write_str(text),
            Self::Large(_) => self.expanded().fmt(f),
            Self::Excerpt(excerpt) => excerpt.fmt(f),
        }
    }
}

crate::base::message::debug_as_display!(Value);
