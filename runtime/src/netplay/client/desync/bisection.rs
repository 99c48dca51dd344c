//! Finds the first item in which two machines' lists differ.
//!
//! A list can have millions of items, and input waits behind whatever is on the reliable stream. So a
//! list is never sent. A digest holds the hashes of 16 stretches of it, and the next digest is of the
//! first stretch that differs, until the stretches are single items.

use std::hash::{Hash, Hasher};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ecs::Checksummer;

/// The number of stretches in a digest.
const FAN_OUT: usize = 16;

/// An item in postcard's encoding. Only the search knows what its present list is of.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Item(Vec<u8>);

pub(super) fn decode<T: DeserializeOwned>(items: &[Item]) -> Vec<T> {
    items.iter().map_while(|item| postcard::from_bytes(&item.0).ok()).collect()
}

pub(super) fn hash(value: &impl Hash) -> u64 {
    let mut hasher = Checksummer::new(1);
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Serialize, Deserialize)]
pub(super) struct Digest {
    /// How many items the list has from the first stretch on.
    len: usize,
    hashes: Vec<u64>,
    /// If the stretches are single items: those, and as many more.
    items: Vec<Item>,
}

#[derive(Default)]
pub(super) struct Bisection {
    pub(super) items: Vec<Item>,
    /// For each item, the hash of all in it that is compared.
    hashes: Vec<u64>,
    /// How many items are known to be the same on both machines.
    pub(super) agreed: usize,
    stride: usize,
}

impl Bisection {
    /// The length of the other list is not known yet, so the first stretch is all of it.
    pub(super) fn new(list: impl IntoIterator<Item = (impl Serialize, u64)>) -> Self {
        let encode = |item| Item(postcard::to_allocvec(&item).expect("it is plain data"));
        let (items, hashes) = list.into_iter().map(|(item, hash)| (encode(item), hash)).unzip();
        Self { items, hashes, agreed: 0, stride: FAN_OUT.pow(7) }
    }

    pub(super) fn digest(&self) -> Digest {
        let rest = self.hashes.get(self.agreed..).unwrap_or_default();
        let total = |stretch: &[u64]| stretch.iter().fold(1, |sum, it| hash(&(sum, it)));
        let hashes = rest.chunks(self.stride).take(FAN_OUT).map(total).collect();
        let shown = if self.stride == 1 { 2 * FAN_OUT } else { 0 };
        let items = self.items.iter().skip(self.agreed).take(shown).cloned().collect();
        Digest { len: rest.len(), hashes, items }
    }

    /// At the end it returns the first few of our items, and of theirs, after those that are the same.
    pub(super) fn narrow(&mut self, theirs: Digest) -> Option<[Vec<Item>; 2]> {
        let ours = self.digest();
        let equal = ours.hashes.iter().zip(&theirs.hashes).take_while(|(a, b)| a == b).count();
        self.agreed += equal * self.stride;
        if self.stride == 1 {
            return Some([ours, theirs].map(|side| side.items.into_iter().skip(equal).collect()));
        }
        let rest =
            ours.len.max(theirs.len).saturating_sub(equal * self.stride).clamp(1, self.stride - 1);
        self.stride = FAN_OUT.pow(rest.ilog(FAN_OUT));
        None
    }
}
