//! Whether a type may borrow text and bytes from the save while it is deserialized.

/// Decides whether data that lives for `'bytes` can be given to a `Deserialize<'de>` by reference.
pub(super) trait Borrowing<'bytes, 'de> {
    /// `None` if the type must make its own copy.
    fn borrow<T: ?Sized>(data: &'bytes T) -> Option<&'de T>;
}

/// The usual way. Even a type that owns its data may borrow a `&str` for a moment, to parse it.
pub(super) enum Borrowed {}

impl<'de> Borrowing<'de, 'de> for Borrowed {
    fn borrow<T: ?Sized>(data: &'de T) -> Option<&'de T> {
        Some(data)
    }
}

/// For a type that is only known to be `Deserialize<'static>`, and so could outlive the save.
pub(super) enum Copied {}

impl<'de> Borrowing<'_, 'de> for Copied {
    fn borrow<T: ?Sized>(_: &T) -> Option<&'de T> {
        None
    }
}
