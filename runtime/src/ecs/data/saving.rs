//! How the values of a type are written to a save, and read from one of any version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Checksummer;
use crate::ecs::codec::{Decoder, Encoder, Fault, Form, Mark};

type Write<T> = fn(&T, &mut Encoder) -> Result<(), Fault>;
pub(super) type Read<T> = fn(&mut Decoder<'_>) -> Result<T, Fault>;

/// A type's `Serialize` and `Deserialize`, as function pointers.
#[derive(Debug)]
pub struct Codec<T> {
    pub(crate) versions: Versions,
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

#[expect(clippy::redundant_closure_for_method_calls, reason = "the method names one lifetime")]
impl<T: Serialize + DeserializeOwned> Codec<T> {
    pub(crate) const SERDE: Option<Self> = Self::new(
        |value, encoder| encoder.write_choosing(value, || best_form(value, |it| it.read())),
        |decoder| decoder.read(),
    );
}

#[expect(clippy::redundant_closure_for_method_calls, reason = "the method names one lifetime")]
impl<T: Serialize + Deserialize<'static>> Codec<T> {
    /// For a type that may hold a `&'static str`. Reading one that does is an error.
    pub(crate) const SERDE_IF_OWNED: Option<Self> = Self::new(
        |value, encoder| encoder.write_choosing(value, || best_form(value, |it| it.read_copied())),
        |decoder| decoder.read_copied(),
    );
}

/// The compact form, unless only the readable one is read back as an equal value.
fn best_form<T: Serialize>(value: &T, read: Read<T>) -> Form {
    let checksum = |value: &T| {
        let mut sum = Checksummer::new(0);
        Checksummer::by_serde(value, &mut sum);
        sum.result()
    };
    let survives = |form| {
        let mut trial = Encoder::new(Vec::new());
        let written = trial.write_as(form, value).map(|()| trial.into_bytes());
        let loaded = written.and_then(|bytes| read(&mut Decoder::new(&bytes, usize::MAX)));
        loaded.is_ok_and(|loaded| checksum(&loaded) == checksum(value))
    };
    if !survives(Form::Compact) && survives(Form::Readable) {
        Form::Readable
    } else {
        Form::Compact
    }
}

impl<T> Codec<T> {
    #[expect(clippy::unnecessary_wraps, reason = "every codec is kept in an `Option`")]
    pub(crate) const fn new(write: Write<T>, read: Read<T>) -> Option<Self> {
        Some(Self { versions: Versions::FIRST, write, read, read_older: read, whole: false })
    }

    /// For a type that holds values of another, and so has its versions.
    pub(crate) const fn around<Inner>(
        inner: Option<Codec<Inner>>,
        write: Write<T>,
        read: Read<T>,
    ) -> Option<Self> {
        let Some(Codec { versions, .. }) = inner else { return None };
        Some(Self { versions, write, read, read_older: read, whole: false })
    }

    /// One value by itself.
    fn encode(self, value: &T) -> Result<Vec<u8>, Fault> {
        let mut encoder = Encoder::new(Vec::new());
        (self.write)(value, &mut encoder).map(|()| encoder.into_bytes())
    }

    pub(crate) const fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    /// `read_older` reads the versions from `oldest` to the one before `version`.
    pub(super) const fn versioned(self, oldest: u32, version: u32, read_older: Read<T>) -> Self {
        Self { versions: Versions { oldest, current: version }, read_older, ..self }
    }
}

/// The versions of a type that a build reads. It writes `current`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Versions {
    pub(crate) oldest: u32,
    pub(crate) current: u32,
}

impl Versions {
    pub(crate) const FIRST: Self = Self { oldest: 1, current: 1 };
}

const CHECKED: &str = "a type without a codec is refused before its values are reached";

impl Encoder {
    #[inline]
    pub(crate) fn put<T>(&mut self, codec: Option<Codec<T>>, value: &T) -> Result<(), Fault> {
        (codec.expect(CHECKED).write)(value, self)
    }
}

impl<'de> Decoder<'de> {
    #[inline]
    pub(crate) fn take<T>(&mut self, codec: Option<Codec<T>>) -> Result<T, Fault> {
        let codec = codec.expect(CHECKED);
        let read =
            if self.version == codec.versions.current { codec.read } else { codec.read_older };
        let start = self.mark();
        let value = read(self)?;
        if self.may_have_overflowed {
            self.refuse_overflow(start, codec, &value)?;
        }
        if self.may_have_lost_fields() {
            self.refuse_losses(start, codec, read, &value)?;
        }
        Ok(value)
    }

    #[cold]
    fn refuse_losses<T>(
        &mut self,
        start: Mark<'de>,
        codec: Codec<T>,
        read: Read<T>,
        value: &T,
    ) -> Result<(), Fault> {
        let reload = |decoder: &mut Self| Ok(codec.encode(&read(decoder)?)?.len());
        self.refuse_lost_fields(start, &codec.encode(value)?, &reload)
    }

    /// Inside `flatten`, `tag` and `untagged`, serde narrows an `f64` to an `f32` out of our sight.
    /// So this writes the loaded value again, and fails if large numbers have turned into infinities.
    #[cold]
    fn refuse_overflow<T>(
        &mut self,
        start: Mark<'de>,
        codec: Codec<T>,
        value: &T,
    ) -> Result<(), Fault> {
        self.may_have_overflowed = false;
        let (large, infinite) = self.count_extremes(start)?;
        let bytes = codec.encode(value)?;
        let mut loaded = Decoder::new(&bytes, usize::MAX);
        let (still_large, now_infinite) = loaded.count_extremes(loaded.mark())?;
        if still_large < large && now_infinite > infinite {
            Err(Fault::beyond_f32())
        } else {
            Ok(())
        }
    }
}

copy_for_any!(Codec);
