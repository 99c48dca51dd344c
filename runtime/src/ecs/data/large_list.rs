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

use super::paged_vec::PagedVec;
use super::value::{LargeList, Value};

/// How many numbers are compared at once. A shorter list is described as usual.
const CHUNK: usize = 256;

thread_local! {
    static IS_LAZY: Cell<bool> = const { Cell::new(false) };
}

struct Numbers<T> {
    items: Vec<T>,
    describe: fn(&T) -> Value,
    are_same: fn(&[T], &[T]) -> bool,
}

impl<T: Send + Sync + 'static> LargeList for Numbers<T> {
    fn count(&self) -> usize {
        self.items.len()
    }

    fn item(&self, index: usize) -> Value {
        (self.describe)(&self.items[index])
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
    describe: fn(&T) -> Value,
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
pub(super) fn of_numbers<T: Copy + Send + Sync + 'static>(
    items: &[T],
    describe: fn(&T) -> Value,
    are_same: fn(&[T], &[T]) -> bool,
) -> Option<Value> {
    (items.len() > CHUNK && IS_LAZY.get())
        .then(|| Value::Large(Arc::new(Numbers { items: items.to_vec(), describe, are_same })))
}

/// `None` unless the list is to be described lazily.
pub(super) fn of_pages<T: Send + Sync + 'static>(
    items: &PagedVec<T>,
    describe: fn(&T) -> Value,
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
}
