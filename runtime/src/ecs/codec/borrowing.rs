//! Whether a type may borrow text and bytes from the save while it is deserialized.

use serde::Deserializer;
use serde::de::Visitor;
use serde::de::value::{BorrowedStrDeserializer, StrDeserializer};

use super::Fault;

/// Decides how data that lives for `'bytes` is given to a `Deserialize<'de>`.
pub(super) trait Borrowing<'bytes, 'de> {
    /// The name of a field or of a variant.
    fn identifier(name: &'bytes str) -> impl Deserializer<'de, Error = Fault>;
    fn text<V: Visitor<'de>>(text: &'bytes str, visitor: V) -> Result<V::Value, Fault>;
    fn bytes<V: Visitor<'de>>(bytes: &'bytes [u8], visitor: V) -> Result<V::Value, Fault>;
}

/// The usual way. Even a type that owns its data may borrow a `&str` for a moment, to parse it.
pub(super) enum Borrowed {}

impl<'de> Borrowing<'de, 'de> for Borrowed {
    #[inline]
    fn identifier(name: &'de str) -> impl Deserializer<'de, Error = Fault> {
        BorrowedStrDeserializer::new(name)
    }

    #[inline]
    fn text<V: Visitor<'de>>(text: &'de str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_borrowed_str(text)
    }

    #[inline]
    fn bytes<V: Visitor<'de>>(bytes: &'de [u8], visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_borrowed_bytes(bytes)
    }
}

/// For a type that is only known to be `Deserialize<'static>`, and so could outlive the save.
pub(super) enum Copied {}

impl<'bytes, 'de> Borrowing<'bytes, 'de> for Copied {
    #[inline]
    fn identifier(name: &'bytes str) -> impl Deserializer<'de, Error = Fault> {
        StrDeserializer::new(name)
    }

    #[inline]
    fn text<V: Visitor<'de>>(text: &str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_str(text)
    }

    #[inline]
    fn bytes<V: Visitor<'de>>(bytes: &[u8], visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_bytes(bytes)
    }
}
