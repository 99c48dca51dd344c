//! How the values of a type are written to a save, and read from one of any version.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::codec::{Decoder, Encoder, Fault};

type Write<T> = fn(&T, &mut Encoder) -> Result<(), Fault>;
pub(super) type Read<T> = fn(&mut Decoder<'_>) -> Result<T, Fault>;

/// `Serialize` and `Deserialize`, as a value.
#[derive(Debug)]
pub struct Codec<T> {
    oldest: u32,
    version: u32,
    write: Write<T>,
    read: Read<T>,
    read_older: Read<T>,
    /// Whether a load replaces even the part that a restore leaves alone.
    pub(crate) whole: bool,
}

/// One of the runtime's own types. It has a codec unless it holds a game's type that has none.
pub(crate) trait Saved: Sized {
    const CODEC: Option<Codec<Self>>;
}

impl<T: Serialize + DeserializeOwned> Codec<T> {
    #[expect(clippy::redundant_closure_for_method_calls, reason = "the method has one lifetime")]
    pub(crate) const SERDE: Option<Self> =
        Self::new(|value, encoder| encoder.write(value), |decoder| decoder.read());
}

impl<T: Serialize + Deserialize<'static>> Codec<T> {
    /// For a type that may hold a `&'static str`. It refuses to write what it could not read back.
    #[expect(clippy::redundant_closure_for_method_calls, reason = "the method names one lifetime")]
    pub(crate) const SERDE_IF_OWNED: Option<Self> = Self::new(
        |value, encoder| {
            let mut trial = Encoder::new(Vec::new());
            trial.write(value)?;
            Decoder::new(&trial.into_bytes(), usize::MAX).read_copied::<T>()?;
            encoder.write(value)
        },
        |decoder| decoder.read_copied(),
    );
}

impl<T> Codec<T> {
    #[expect(clippy::unnecessary_wraps, reason = "every codec is kept in an `Option`")]
    pub(crate) const fn new(write: Write<T>, read: Read<T>) -> Option<Self> {
        Some(Self { oldest: 1, version: 1, write, read, read_older: read, whole: false })
    }

    /// For a type that holds values of another, and so has its versions.
    pub(crate) const fn around<Inner>(
        inner: Option<Codec<Inner>>,
        write: Write<T>,
        read: Read<T>,
    ) -> Option<Self> {
        let Some(Codec { oldest, version, .. }) = inner else { return None };
        Some(Self { oldest, version, write, read, read_older: read, whole: false })
    }

    pub(crate) const fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    /// `read_older` reads the versions from `oldest` to the one before `version`.
    pub(super) const fn versioned(self, oldest: u32, version: u32, read_older: Read<T>) -> Self {
        Self { oldest, version, read_older, ..self }
    }

    /// The versions that it reads. It writes the last.
    pub(crate) const fn versions(self) -> Versions {
        Versions(self.oldest, self.version)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Versions(u32, u32);

impl Versions {
    pub(crate) fn readable(self) -> RangeInclusive<u32> {
        self.0..=self.1
    }

    pub(crate) fn written(self) -> u32 {
        self.1
    }
}

const CHECKED: &str = "a type without a codec is refused before its values are reached";

impl Encoder {
    #[inline]
    pub(crate) fn put<T>(&mut self, codec: Option<Codec<T>>, value: &T) -> Result<(), Fault> {
        (codec.expect(CHECKED).write)(value, self)
    }
}

impl Decoder<'_> {
    #[inline]
    pub(crate) fn take<T>(&mut self, codec: Option<Codec<T>>) -> Result<T, Fault> {
        let codec = codec.expect(CHECKED);
        if self.version == codec.version { (codec.read)(self) } else { (codec.read_older)(self) }
    }
}

impl<T> Clone for Codec<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Codec<T> {}
