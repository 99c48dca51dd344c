//! How the values of a type are copied into a snapshot, fed to a checksum and saved.

use super::{Checksum, ChecksumFn, Codec, Describe, DescribeFn, FreezeFn, Value};

/// A type's `Clone`, as function pointers.
#[derive(Debug)]
pub struct CloneFns<T> {
    pub(crate) clone: fn(&T) -> T,
    pub(crate) clone_from: fn(&mut T, &T),
    pub(crate) clone_from_slice: fn(&mut [T], &[T]),
    pub(crate) extend: fn(&mut Vec<T>, &[T]),
}

impl<T: Clone> CloneFns<T> {
    pub(crate) const NEW: Option<Self> = Some(Self {
        clone: T::clone_one,
        clone_from: T::clone_one_from,
        clone_from_slice: T::clone_many_from,
        extend: T::clone_onto_end,
    });
}

/// A trait, so that a type's clones are compiled once, beside the type. A derived `clone` is `#[inline]`.
trait Cloning: Clone {
    fn clone_one(&self) -> Self {
        self.clone()
    }

    fn clone_one_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn clone_many_from(target: &mut [Self], source: &[Self]) {
        target.clone_from_slice(source);
    }

    /// `extend_from_slice` would put `clone` into the code of `Vec` and of the iterators, which nearly all
    /// other code depends on.
    #[expect(unsafe_code, reason = "it fills a `Vec`'s spare capacity")]
    fn clone_onto_end(target: &mut Vec<Self>, source: &[Self]) {
        target.reserve(source.len());
        target.spare_capacity_mut()[..source.len()].write_clone_of_slice(source);
        // SAFETY: those values have just been written.
        unsafe { target.set_len(target.len() + source.len()) };
    }
}

impl<T: Clone> Cloning for T {}

/// How to clone, checksum and save a type. Each is `None` if the type lacks the trait; the snapshot,
/// checksum or save that needs it then fails with an error that names the type.
#[derive(Debug)]
pub struct StateVTable<T> {
    pub(crate) clone_fns: Option<CloneFns<T>>,
    pub(crate) checksum: Option<ChecksumFn<T>>,
    pub(crate) codec: Option<Codec<T>>,
    /// Whether the type is sure to have no interior mutability. `None` means that it may have some.
    pub(crate) is_frozen: Option<FreezeFn>,
    /// Restores a value of which only a part is the simulation's.
    pub(crate) rewind: Option<fn(&mut T, &T)>,
    pub(crate) describe: Option<DescribeFn<T>>,
}

#[doc(hidden)]
impl<T> StateVTable<T> {
    pub(crate) const NOTHING: Self = Self::new(None, None);

    pub const fn new(clone_fns: Option<CloneFns<T>>, checksum: Option<ChecksumFn<T>>) -> Self {
        Self { clone_fns, checksum, codec: None, is_frozen: None, rewind: None, describe: None }
    }

    #[must_use]
    pub const fn saved(mut self, codec: Option<Codec<T>>) -> Self {
        self.codec = codec;
        self
    }

    #[must_use]
    pub const fn described_by(self, describe: Option<DescribeFn<T>>) -> Self {
        Self { describe, ..self }
    }

    pub(crate) const fn described(self) -> Self
    where
        T: Describe,
    {
        self.described_by(Some(T::describe))
    }

    /// A type that has no description of its own is shown as a save would hold it.
    #[inline]
    pub(crate) fn describe(&self, value: &T) -> Value {
        #[cfg(feature = "serde")]
        if self.describe.is_none() && self.codec.is_some() {
            let write = |encoder: &mut crate::ecs::codec::Encoder| encoder.put(self.codec, value);
            return Value::as_written(std::any::type_name::<T>(), &write);
        }
        Value::of(value, self.describe)
    }

    #[must_use]
    pub const fn frozen_if(self, is_frozen: Option<FreezeFn>) -> Self {
        Self { is_frozen, ..self }
    }

    /// `read_older` reads the versions from `oldest` to the one before `version`.
    #[cfg(feature = "serde")]
    #[must_use]
    pub const fn versioned(
        self,
        oldest: u32,
        version: u32,
        read_older: super::saving::Read<T>,
    ) -> Self {
        let Some(codec) = self.codec else { return self };
        self.saved(Some(codec.versioned(oldest, version, read_older)))
    }

    pub(crate) const fn rewind(self, rewind: fn(&mut T, &T)) -> Self {
        Self { rewind: Some(rewind), ..self }
    }
}

impl<T: Clone> StateVTable<T> {
    pub(crate) const fn with_checksum(checksum: ChecksumFn<T>) -> Self {
        Self::new(CloneFns::NEW, Some(checksum))
    }
}

impl<T: Clone + Checksum> StateVTable<T> {
    pub(crate) const WHOLE: Self = Self::with_checksum(T::checksum);
}

copy_for_any!(CloneFns);
copy_for_any!(StateVTable);
