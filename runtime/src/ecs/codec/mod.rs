//! serde's values as bytes. It knows nothing of worlds or files.
//!
//! The bytes describe themselves, so a type that has changed is noticed and never misread. A list
//! ends with a mark, or has a count that is checked at once, so no file can announce more values than
//! it has bytes. `docs/save-format.md` specifies them. Old saves must load, so their meaning never changes.

mod borrowing;
mod de;
mod decoder;
mod encoder;
mod fields;
mod packed;
mod runs;
mod scalar;
mod ser;
mod skipping;
mod steps;
mod token;
mod tree;

use std::fmt::{self, Display, Write};

pub use decoder::Decoder;
pub(crate) use decoder::Mark;
pub use encoder::Encoder;
pub(crate) use encoder::{Position, write_number};
pub(crate) use tree::Tree;

/// How deep values may nest, which bounds the stack.
const MOST_DEPTH: usize = 128;
/// The bytes in the name of a type, a system, a field or a variant.
const LONGEST_NAME: usize = 1024;
/// The different names in one save.
const MOST_NAMES: usize = 1 << 16;

/// The first byte of each value.
mod tag {
    /// Closes a list, a map or a record. No value and no name starts with it.
    pub(super) const END: u8 = 0;
    pub(super) const UNIT: u8 = 1;
    pub(super) const FALSE: u8 = 2;
    pub(super) const TRUE: u8 = 3;
    pub(super) const NATURAL: u8 = 4;
    pub(super) const NEGATIVE: u8 = 5;
    pub(super) const F32: u8 = 6;
    pub(super) const F64: u8 = 7;
    pub(super) const TEXT: u8 = 8;
    pub(super) const BYTES: u8 = 9;
    pub(super) const NONE: u8 = 10;
    pub(super) const SOME: u8 = 11;
    pub(super) const LIST: u8 = 12;
    pub(super) const MAP: u8 = 13;
    pub(super) const RECORD: u8 = 14;
    pub(super) const NAME: u8 = 15;
    /// The first of the tags of packed lists, of which each type of number has its own.
    pub(super) const PACKED: u8 = 16;
    /// This byte and those above it are the numbers from 0 to 127.
    pub(super) const SMALL: u8 = 128;
}

/// Comes before the text of a name on its first use. Higher numbers refer to earlier names.
const NEW_NAME: usize = 1;

/// The answer to serde's `is_human_readable`, by which a type such as `IpAddr` chooses its shape.
///
/// Inside `flatten`, `tag` and `untagged`, serde reads from a buffer of its own that always answers
/// yes, and so cannot read the compact shape. A value that holds such a type is written readable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Compact,
    Readable,
}

/// Why a value could not be written or read. Boxed, to keep each value's `Result` small.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.0.1)]
pub struct Fault(Box<(FaultKind, String)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// The bytes break the format.
    Bytes,
    /// A stated limit is exceeded.
    Limit,
    /// The value does not suit its type.
    Type,
    /// The type does not read a field of the value. The cause is that field's name.
    LostField,
}

impl Fault {
    #[cold]
    fn new(kind: FaultKind, cause: impl Display) -> Self {
        // serde's messages quote the offending value, which can be as long as the file.
        Self(Box::new((kind, cut_off(&cause, 400))))
    }

    pub(crate) fn corrupt(cause: impl Display) -> Self {
        Self::new(FaultKind::Bytes, cause)
    }

    /// `what` is a plural, as in "tables".
    pub(crate) fn over(limit: usize, what: &str) -> Self {
        Self::new(FaultKind::Limit, format_args!("it has more than {limit} {what}"))
    }

    pub(crate) fn beyond_f32() -> Self {
        Self::new(FaultKind::Type, "a number is too large for an `f32`")
    }

    pub(crate) fn no_memory() -> Self {
        Self::new(FaultKind::Limit, "this machine has no memory for it")
    }

    pub(crate) fn into_parts(self) -> (FaultKind, String) {
        *self.0
    }
}

/// The first `limit` bytes of a value's text, with `…` if there is more. The rest is never formatted.
pub(crate) fn cut_off(value: &dyn Display, limit: usize) -> String {
    struct Limited(String, usize);

    impl Write for Limited {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(self.1 - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut text = Limited(String::new(), limit);
    if write!(text, "{value}").is_err() {
        text.0.push('…');
    }
    text.0
}

impl serde::ser::Error for Fault {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(FaultKind::Type, cause)
    }
}

impl serde::de::Error for Fault {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(FaultKind::Type, cause)
    }
}

/// Fails if `count` of `what` is more than a save may hold.
#[inline]
pub(crate) fn within(count: usize, limit: usize, what: &str) -> Result<usize, Fault> {
    if count <= limit { Ok(count) } else { Err(Fault::over(limit, what)) }
}

/// Whether `number` is finite, but infinite as an `f32`.
#[inline]
#[expect(clippy::cast_possible_truncation, reason = "that is what it tests")]
fn overflows_f32(number: f64) -> bool {
    number.is_finite() && (number as f32).is_infinite()
}
