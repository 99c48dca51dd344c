//! Describes a large list without describing its items, so that two descriptions can be compared at a
//! cost that follows what has changed.
//!
//! Within [`Value::lazily`], a long list of numbers or a [`PagedVec`] describes itself as a copy of
//! itself, which is quick to make. Such a value never leaves the tools: they [expand](Value::expanded)
//! what they hand out.

use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use super::describe::{Describe, DescribeFn};
use super::paged_vec::PagedVec;
use super::value::Value;

/// How many numbers are compared at once. A shorter list is described as usual.
const CHUNK: usize = 256;

thread_local! {
    static IS_LAZY: Cell<bool> = const { Cell::new(false) };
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

struct Numbers<T> {
    items: Vec<T>,
    are_same: fn(&[T], &[T]) -> bool,
}

impl<T: Describe + Send + Sync + 'static> LargeList for Numbers<T> {
    fn count(&self) -> usize {
        self.items.len()
    }

    fn item(&self, index: usize) -> Value {
        self.items[index].describe()
    }

    fn may_differ(&self, other: &dyn Any) -> Option<Vec<Range<usize>>> {
        let chunks =
            self.items.chunks(CHUNK).zip(other.downcast_ref::<Self>()?.items.chunks(CHUNK));
        let differing = chunks.enumerate().filter(|(_, (a, b))| !(self.are_same)(a, b));
        Some(differing.map(|(at, (a, b))| at * CHUNK..at * CHUNK + a.len().min(b.len())).collect())
    }
}

struct Paged<T> {
    items: PagedVec<T>,
    describe: DescribeFn<T>,
}

impl<T: Send + Sync + 'static> LargeList for Paged<T> {
    fn count(&self) -> usize {
        self.items.len()
    }

    fn item(&self, index: usize) -> Value {
        (self.describe)(&self.items[index])
    }

    fn may_differ(&self, other: &dyn Any) -> Option<Vec<Range<usize>>> {
        Some(self.items.unshared(&other.downcast_ref::<Self>()?.items).collect())
    }
}

/// `None` unless the numbers are to be described lazily.
pub(super) fn of_numbers<T: Describe + Copy + Send + Sync + 'static>(
    items: &[T],
    are_same: fn(&[T], &[T]) -> bool,
) -> Option<Value> {
    (items.len() > CHUNK && IS_LAZY.get())
        .then(|| Value::Large(Arc::new(Numbers { items: items.to_vec(), are_same })))
}

/// `None` unless the list is to be described lazily.
pub(super) fn of_pages<T: Send + Sync + 'static>(
    items: &PagedVec<T>,
    describe: DescribeFn<T>,
) -> Option<Value> {
    IS_LAZY.get().then(|| Value::Large(Arc::new(Paged { items: items.clone(), describe })))
}

impl Value {
    /// What `describe` gives, in which a large list may be a [`Value::Large`].
    pub(crate) fn lazily<T>(describe: impl FnOnce() -> T) -> T {
        struct Reset(bool);

        impl Drop for Reset {
            fn drop(&mut self) {
                IS_LAZY.set(self.0);
            }
        }

        let _reset = Reset(IS_LAZY.replace(true));
        describe()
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
}

/// The indexes, in order, outside which two lists are equal.
pub(super) fn doubtful_items(a: &dyn LargeList, b: &dyn LargeList) -> impl Iterator<Item = usize> {
    let shared = a.count().min(b.count());
    let ranges = a.may_differ(b).unwrap_or_else(|| std::iter::once(0..shared).collect());
    ranges.into_iter().flatten().chain(shared..a.count().max(b.count()))
}
