//! How the values of a type are copied into a snapshot, fed to a checksum and saved.

use super::{Checksum, Codec, Feed};

/// `Clone`, as a value.
#[derive(Debug)]
pub struct Cloning<T> {
    pub(crate) one: fn(&T) -> T,
    pub(crate) onto: fn(&mut T, &T),
    pub(crate) all_onto: fn(&mut Vec<T>, &Vec<T>),
}

impl<T: Clone> Cloning<T> {
    pub(crate) const NEW: Option<Self> =
        Some(Self { one: T::clone, onto: T::clone_from, all_onto: Vec::clone_from });
}

/// What a type offers for keeping its values. Whatever needs a missing part names the type.
#[derive(Debug)]
pub struct Keeping<T> {
    pub(crate) cloning: Option<Cloning<T>>,
    pub(crate) feed: Option<Feed<T>>,
    pub(crate) codec: Option<Codec<T>>,
    /// Restores a value of which only a part is the simulation's.
    pub(crate) rewind: Option<fn(&mut T, &T)>,
}

#[doc(hidden)]
impl<T> Keeping<T> {
    pub(crate) const NOTHING: Self = Self::new(None, None);

    pub const fn new(cloning: Option<Cloning<T>>, feed: Option<Feed<T>>) -> Self {
        Self { cloning, feed, codec: None, rewind: None }
    }

    #[must_use]
    pub const fn saved(mut self, codec: Option<Codec<T>>) -> Self {
        self.codec = codec;
        self
    }

    pub(crate) const fn rewind(self, rewind: fn(&mut T, &T)) -> Self {
        Self { rewind: Some(rewind), ..self }
    }
}

impl<T: Clone> Keeping<T> {
    pub(crate) const fn fed_by(feed: Feed<T>) -> Self {
        Self::new(Cloning::NEW, Some(feed))
    }
}

impl<T: Clone + Checksum> Keeping<T> {
    pub(crate) const WHOLE: Self = Self::fed_by(T::checksum);
}

impl<T> Clone for Cloning<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Cloning<T> {}

impl<T> Clone for Keeping<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Keeping<T> {}
