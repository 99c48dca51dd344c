//! A hash that takes floats, and is the same on every platform.

use std::hash::{Hash, Hasher};

use super::field_filter::FieldFilter;
use super::path_hash::WidenPaths;

/// A value that can be part of the simulation's checksum.
///
/// Components, singletons and events get it from their own macros, field by field. A field's type
/// needs this trait or `Hash`, so derive this one for a plain struct or enum that holds floats.
///
/// ```
/// # use tickwork::prelude::*;
/// #[derive(Clone, Checksum)]
/// enum Shape {
///     Circle(f32),
///     Square { side: f32 },
/// }
///
/// #[derive(Component, Clone)]
/// struct Collider {
///     shape: Shape,
///     #[checksum(skip)]
///     cached_area: f32,
/// }
/// ```
pub trait Checksum {
    /// Feeds all that the simulation depends on, and nothing else, to `sum`.
    fn checksum(&self, sum: &mut Checksummer);
}

/// A way to feed a `T` to a checksum.
pub type ChecksumFn<T> = fn(&T, &mut Checksummer);

/// The running state of a checksum. As a [`Hasher`], it widens every integer to 64 bits.
#[derive(Debug)]
pub struct Checksummer {
    state: u64,
    /// The first field whose type has neither `Checksum`, `Hash` nor `Serialize`.
    refused: Option<&'static str>,
    /// Whether it has been fed a `HashMap` or a `HashSet` of the standard library.
    pub(crate) has_hash_table: bool,
    /// Whether it asks the thread's [`FieldFilter`] before it takes a field.
    pub(super) is_filtered: bool,
}

impl Checksummer {
    #[inline]
    pub(crate) fn new(seed: u64) -> Self {
        let state = 0x243f_6a88_85a3_08d3;
        let mut sum = Self { state, refused: None, has_hash_table: false, is_filtered: false };
        sum.write_u64(seed);
        sum
    }

    /// The checksum of what `feed` feeds, without the fields that `filter` leaves out.
    pub(crate) fn filtered(
        filter: &mut FieldFilter,
        seed: u64,
        feed: impl FnOnce(&mut Self),
    ) -> u64 {
        let mut sum = Self { is_filtered: true, ..Self::new(seed) };
        filter.apply(|| feed(&mut sum));
        sum.finish()
    }

    /// A checksum of its own for a part of what this one is fed.
    #[inline]
    pub(super) fn for_part(&self, seed: u64) -> Self {
        Self { is_filtered: self.is_filtered, ..Self::new(seed) }
    }

    #[doc(hidden)]
    #[inline]
    pub fn field<T>(&mut self, value: &T, feed: Option<ChecksumFn<T>>, name: &'static str) {
        match feed {
            _ if self.is_filtered && FieldFilter::leaves_out(name) => {}
            Some(feed) => feed(value, self),
            None => _ = self.refused.get_or_insert(name),
        }
    }

    pub(crate) fn by_hash<T: Hash>(value: &T, sum: &mut Self) {
        if usize::BITS == 32 {
            value.hash(&mut WidenPaths::new(sum));
        } else {
            value.hash(sum);
        }
    }

    /// Feeds a collection's length, and then its items in order.
    pub(crate) fn ordered<T: Checksum>(&mut self, items: impl ExactSizeIterator<Item = T>) {
        self.write_usize(items.len());
        items.for_each(|item| item.checksum(self));
    }

    /// Feeds a collection whose order means nothing, as the sum of its items' checksums.
    pub(crate) fn unordered<T: Checksum>(&mut self, items: impl Iterator<Item = T>) {
        let mut total = 0_u64;
        for item in items {
            let mut sum = self.for_part(0);
            item.checksum(&mut sum);
            total = total.wrapping_add(sum.finish());
            self.add_findings(&sum);
        }
        self.write_u64(total);
    }

    /// Whether it has met a field with no checksum, or a hash table.
    pub(super) fn has_findings(&self) -> bool {
        self.refused.is_some() || self.has_hash_table
    }

    /// Takes over the [findings](Self::has_findings) of a checksum of some part.
    #[inline]
    pub(super) fn add_findings(&mut self, part: &Self) {
        self.refused = self.refused.or(part.refused);
        self.has_hash_table |= part.has_hash_table;
    }

    /// Feeds the items of a `HashMap` or a `HashSet`.
    pub(crate) fn hash_table<T: Checksum>(&mut self, items: impl Iterator<Item = T>) {
        self.has_hash_table = true;
        self.unordered(items);
    }

    /// The checksum, or the field that is missing from it.
    #[inline]
    pub(crate) fn result(&self) -> Result<u64, &'static str> {
        self.refused.map_or(Ok(self.finish()), Err)
    }
}

/// The checksum of some values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summed {
    pub(crate) value: u64,
    /// Whether one of them holds a `HashMap` or a `HashSet` of the standard library.
    pub(crate) has_hash_table: bool,
}

macro_rules! widened {
    ($($method:ident($integer:ty))*) => {$(
        #[inline]
        #[allow(clippy::cast_sign_loss, clippy::cast_lossless, reason = "only the bits matter")]
        fn $method(&mut self, value: $integer) {
            self.write_u64(value as u64);
        }
    )*};
}

impl Hasher for Checksummer {
    /// Each step is invertible, so a change to any one word always changes the result.
    #[inline]
    fn write_u64(&mut self, word: u64) {
        let mixed = (self.state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.state = mixed ^ mixed >> 29;
    }

    #[inline]
    fn finish(&self) -> u64 {
        let mixed = (self.state ^ self.state >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        mixed ^ mixed >> 32
    }

    fn write(&mut self, bytes: &[u8]) {
        self.write_usize(bytes.len());
        let (words, rest) = bytes.as_chunks();
        for &word in words {
            self.write_u64(u64::from_le_bytes(word));
        }
        if !rest.is_empty() {
            self.write_u64(rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    /// The same as [`write`](Self::write) of its bytes, lowest first.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "it takes each half")]
    fn write_u128(&mut self, value: u128) {
        self.write_usize(size_of::<u128>());
        self.write_u64(value as u64);
        self.write_u64((value >> 64) as u64);
    }

    widened! {
        write_u8(u8) write_u16(u16) write_u32(u32) write_usize(usize)
        write_i8(i8) write_i16(i16) write_i32(i32) write_i64(i64) write_isize(isize)
    }
}
