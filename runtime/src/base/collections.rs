//! A map and a set for the simulation. They iterate in the order of insertion, on every machine.
//!
//! The standard library's `HashMap` and `HashSet` iterate in an order that differs from run to run,
//! so sessions, recordings and the sync test refuse them. These take their place: they are saved as
//! those are, and have the same checksum.
//!
//! ```
//! use tickwork::collections::IndexMap;
//! use tickwork::prelude::*;
//!
//! #[singleton]
//! #[derive(Clone, Default)]
//! struct Threat(IndexMap<u32, f32>);
//!
//! let mut threat = Threat::default();
//! threat.0.extend([(7, 1.0), (3, 1.0), (5, 0.5)]);
//! threat.0.shift_remove(&3);
//! assert!(threat.0.keys().eq(&[7, 5]));
//! ```

use std::hash::BuildHasher;

pub use indexmap::map::Entry;

/// The crate `indexmap`'s map. Make one with `default()` or `collect()`.
pub type IndexMap<K, V> = indexmap::IndexMap<K, V, KeyHasher>;

/// The crate `indexmap`'s set. Make one with `default()` or `collect()`.
pub type IndexSet<T> = indexmap::IndexSet<T, KeyHasher>;

/// The fast hash of [`IndexMap`] and [`IndexSet`]. It has no part in their order.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct KeyHasher;

impl BuildHasher for KeyHasher {
    type Hasher = rustc_hash::FxHasher;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        Self::Hasher::default()
    }
}
