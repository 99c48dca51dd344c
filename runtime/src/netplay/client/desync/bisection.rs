//! Finds the first item in which two machines' lists differ.
//!
//! A list can have millions of items, and input waits behind whatever is on the reliable stream. So a
//! list is never sent. A digest holds the hashes of 16 stretches of it, and the next digest is of the
//! first stretch that differs, until the stretches are single items.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::diagnose::inspect::Origin;
use crate::ecs::{Checksummer, Entity};

/// The number of stretches in a digest.
const FAN_OUT: usize = 16;

/// Lists of values are in this type's order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct ValueKey {
    /// False for an entity's existence, which comes first since it explains its components'.
    pub(super) is_data: bool,
    pub(super) name: String,
    pub(super) entity: Option<Entity>,
}

/// `index` and `text` only describe an item, and are not compared.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Item {
    /// A step that has changed something. `index` counts all the steps before it.
    Step {
        step: Origin,
        index: usize,
    },
    Value(ValueKey),
    Field {
        path: String,
        text: String,
    },
}

impl Item {
    /// A field's path and text.
    pub(super) fn field(&self) -> Option<(&str, &str)> {
        if let Self::Field { path, text } = self { Some((path, text)) } else { None }
    }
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
    /// Each item, with a hash of all in it that is compared.
    pub(super) list: Vec<(Item, u64)>,
    /// How many items are known to be the same on both machines.
    pub(super) agreed: usize,
    stride: usize,
}

impl Bisection {
    /// The length of the other list is not known yet, so the first stretch is all of it.
    pub(super) fn new(list: Vec<(Item, u64)>) -> Self {
        Self { list, agreed: 0, stride: FAN_OUT.pow(7) }
    }

    pub(super) fn digest(&self) -> Digest {
        let rest = self.list.get(self.agreed..).unwrap_or_default();
        let total = |stretch: &[(Item, u64)]| stretch.iter().fold(1, |sum, it| hash(&(sum, it.1)));
        let shown = if self.stride == 1 { 2 * FAN_OUT } else { 0 };
        let items = rest.iter().take(shown).map(|(item, _)| item.clone()).collect();
        Digest {
            len: rest.len(),
            hashes: rest.chunks(self.stride).take(FAN_OUT).map(total).collect(),
            items,
        }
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
