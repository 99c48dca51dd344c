//! Finds the entities that a value names, by noting each that is serialised.

use std::cell::RefCell;

thread_local! {
    static NOTED: RefCell<Option<Vec<u64>>> = const { RefCell::new(None) };
}

/// Does nothing outside [`serialized_during`].
#[inline]
pub(super) fn note(entity: u64) {
    NOTED.with_borrow_mut(|noted| noted.as_mut().map(|entities| entities.push(entity)));
}

/// Calls `serialize`, and returns its result and the bits of each entity that it serialised.
pub(crate) fn serialized_during<T>(serialize: impl FnOnce() -> T) -> (T, Vec<u64>) {
    NOTED.set(Some(Vec::new()));
    (serialize(), NOTED.take().unwrap_or_default())
}
