//! The points of a large shape.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ecs::{Checksum, Checksummer, DeepFreeze, Describe, Value, Visited};

/// A list that never changes, so that its clones and snapshots share the items. It is saved as a `Vec`
/// is. Make one with `collect` or `into`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<T>", into = "Vec<T>")]
pub struct SharedList<T: Copy>(Arc<[T]>);

impl<T: Copy> Deref for SharedList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Copy + PartialEq> PartialEq for SharedList<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<T: Copy> FromIterator<T> for SharedList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T: Copy> From<Vec<T>> for SharedList<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items.into())
    }
}

impl<T: Copy> From<SharedList<T>> for Vec<T> {
    fn from(list: SharedList<T>) -> Self {
        list.to_vec()
    }
}

impl<T: Copy + Checksum> Checksum for SharedList<T> {
    fn checksum(&self, sum: &mut Checksummer) {
        self.0.checksum(sum);
    }
}

impl<T: Copy + Describe> Describe for SharedList<T> {
    fn describe(&self) -> Value {
        self.0.describe()
    }
}

impl<T: Copy> DeepFreeze for SharedList<T> {
    fn is_frozen(_: &mut Visited) -> bool {
        true
    }
}
