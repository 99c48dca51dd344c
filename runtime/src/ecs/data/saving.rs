//! How the values of a type are written to a save, and read from one of any version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Checksummer;
use crate::ecs::codec::{Decoder, Encoder, Fault, Form, Mark, Position};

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

impl<T: Serialize + DeserializeOwned> Codec<T> {
    pub(crate) const SERDE: Option<Self> = Self::new(T::write_owned, T::read_owned);
}

impl<T: Serialize + Deserialize<'static>> Codec<T> {
    /// For a type that may hold a `&'static str`. Reading one that does is an error.
    pub(crate) const SERDE_IF_OWNED: Option<Self> = Self::new(T::write_static, T::read_static);
}

/// A trait, so that a type's codec is compiled beside the type.
trait BySerde: Serialize + Sized {
    fn read_owned(decoder: &mut Decoder<'_>) -> Result<Self, Fault>
    where
        Self: DeserializeOwned,
    {
        decoder.read()
    }

    fn read_static(decoder: &mut Decoder<'_>) -> Result<Self, Fault>
    where
        Self: Deserialize<'static>,
    {
        decoder.read_copied()
    }

    fn write_owned(&self, encoder: &mut Encoder) -> Result<(), Fault>
    where
        Self: DeserializeOwned,
    {
        self.write_for(Self::read_owned, encoder)
    }

    fn write_static(&self, encoder: &mut Encoder) -> Result<(), Fault>
    where
        Self: Deserialize<'static>,
    {
        self.write_for(Self::read_static, encoder)
    }

    /// Writes the value in a form that `read` can read.
    #[inline]
    fn write_for(&self, read: Read<Self>, encoder: &mut Encoder) -> Result<(), Fault> {
        let start = encoder.position();
        attempt!(self.serialize(&mut *encoder));
        if encoder.take_form_matters() {
            choose_form(&(self, read), start, encoder)
        } else {
            Ok(())
        }
    }
}

impl<T: Serialize> BySerde for T {}

/// A value that has two [`Form`]s, and the function that reads its type.
trait TwoForms {
    fn write(&self, form: Form, encoder: &mut Encoder) -> Result<(), Fault>;
    /// Whether `decoder` holds an equal value.
    fn is_in(&self, decoder: &mut Decoder<'_>) -> bool;
}

impl<T: Serialize> TwoForms for (&T, Read<T>) {
    fn write(&self, form: Form, encoder: &mut Encoder) -> Result<(), Fault> {
        encoder.write_as(form, self.0)
    }

    fn is_in(&self, decoder: &mut Decoder<'_>) -> bool {
        let Ok(loaded) = self.1(decoder) else { return false };
        let (mut ours, mut theirs) = (Checksummer::new(0), Checksummer::new(0));
        Checksummer::by_serde(self.0, &mut ours);
        Checksummer::by_serde(&loaded, &mut theirs);
        ours.result() == theirs.result()
    }
}

/// Keeps the compact form that was written at `start`, unless only the readable one is read back as an
/// equal value.
fn choose_form(value: &dyn TwoForms, start: Position, encoder: &mut Encoder) -> Result<(), Fault> {
    let survives = |form| {
        let mut trial = Encoder::new(Vec::new());
        value.write(form, &mut trial).is_ok()
            && value.is_in(&mut Decoder::new(&trial.into_bytes(), usize::MAX))
    };
    if survives(Form::Compact) || !survives(Form::Readable) {
        return Ok(());
    }
    encoder.rewind(start);
    value.write(Form::Readable, encoder)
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

#[cold]
fn no_codec() -> ! {
    unreachable!("a type without a codec is refused before its values are reached")
}

impl Encoder {
    #[inline]
    pub(crate) fn put<T>(&mut self, codec: Option<Codec<T>>, value: &T) -> Result<(), Fault> {
        let Some(codec) = codec else { no_codec() };
        (codec.write)(value, self)
    }
}

/// A value that has just been read, with the functions of its type.
trait Loaded {
    fn write(&self, encoder: &mut Encoder) -> Result<(), Fault>;
    /// Reads another value of the type, and writes that.
    fn copy(&self, decoder: &mut Decoder<'_>, encoder: &mut Encoder) -> Result<(), Fault>;
}

impl<T> Loaded for (&T, Write<T>, Read<T>) {
    fn write(&self, encoder: &mut Encoder) -> Result<(), Fault> {
        self.1(self.0, encoder)
    }

    fn copy(&self, decoder: &mut Decoder<'_>, encoder: &mut Encoder) -> Result<(), Fault> {
        self.1(&attempt!(self.2(decoder)), encoder)
    }
}

/// The bytes that `write` gives by itself.
fn encoded(write: impl FnOnce(&mut Encoder) -> Result<(), Fault>) -> Result<Vec<u8>, Fault> {
    let mut encoder = Encoder::new(Vec::new());
    write(&mut encoder).map(|()| encoder.into_bytes())
}

impl<'de> Decoder<'de> {
    #[inline]
    pub(crate) fn take<T>(&mut self, codec: Option<Codec<T>>) -> Result<T, Fault> {
        let Some(codec) = codec else { no_codec() };
        let read =
            if self.version == codec.versions.current { codec.read } else { codec.read_older };
        let start = self.mark();
        let value = attempt!(read(self));
        if self.may_have_overflowed || self.may_have_lost_fields() {
            attempt!(self.refuse_losses(start, &(&value, codec.write, read)));
        }
        Ok(value)
    }

    /// Writes the `loaded` value again, to see whether it still has all that was saved at `start`.
    #[cold]
    fn refuse_losses(&mut self, start: Mark<'de>, loaded: &dyn Loaded) -> Result<(), Fault> {
        let written = encoded(|encoder| loaded.write(encoder))?;
        if self.may_have_overflowed {
            self.refuse_overflow(start, &written)?;
        }
        if !self.may_have_lost_fields() {
            return Ok(());
        }
        let reload =
            |decoder: &mut Self| Ok(encoded(|encoder| loaded.copy(decoder, encoder))?.len());
        self.refuse_lost_fields(start, &written, &reload)
    }

    /// Inside `flatten`, `tag` and `untagged`, serde narrows an `f64` to an `f32` out of our sight.
    /// So this fails if large numbers have turned into infinities in what was `written`.
    fn refuse_overflow(&mut self, start: Mark<'de>, written: &[u8]) -> Result<(), Fault> {
        self.may_have_overflowed = false;
        let (large, infinite) = self.count_extremes(start)?;
        let mut loaded = Decoder::new(written, usize::MAX);
        let (still_large, now_infinite) = loaded.count_extremes(loaded.mark())?;
        if still_large < large && now_infinite > infinite {
            Err(Fault::beyond_f32())
        } else {
            Ok(())
        }
    }
}

copy_for_any!(Codec);
