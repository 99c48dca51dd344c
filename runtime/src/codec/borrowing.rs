//! Whether a type may borrow text and bytes from the save while it is read.

use serde::Deserializer;
use serde::de::EnumAccess;
use serde::de::value::{
    BorrowedBytesDeserializer, BorrowedStrDeserializer, BytesDeserializer, StrDeserializer,
};

use super::Fault;

/// Offers pieces of a save that lasts for `'bytes` to a type that is `Deserialize<'de>`.
pub(super) trait Borrowing<'bytes, 'de> {
    fn text(
        text: &'bytes str,
    ) -> impl Deserializer<'de, Error = Fault> + EnumAccess<'de, Error = Fault>;
    fn bytes(bytes: &'bytes [u8]) -> impl Deserializer<'de, Error = Fault>;
}

/// The usual way. Even a type that owns its data may borrow for a moment, to parse it.
pub(super) enum Borrowed {}

impl<'de> Borrowing<'de, 'de> for Borrowed {
    fn text(
        text: &'de str,
    ) -> impl Deserializer<'de, Error = Fault> + EnumAccess<'de, Error = Fault> {
        BorrowedStrDeserializer::new(text)
    }

    fn bytes(bytes: &'de [u8]) -> impl Deserializer<'de, Error = Fault> {
        BorrowedBytesDeserializer::new(bytes)
    }
}

/// For a type that may want them for longer than the save lasts.
pub(super) enum Copied {}

impl<'bytes, 'de> Borrowing<'bytes, 'de> for Copied {
    fn text(
        text: &'bytes str,
    ) -> impl Deserializer<'de, Error = Fault> + EnumAccess<'de, Error = Fault> {
        StrDeserializer::new(text)
    }

    fn bytes(bytes: &'bytes [u8]) -> impl Deserializer<'de, Error = Fault> {
        BytesDeserializer::new(bytes)
    }
}
