//! What two machines ask each other to find the first item in which two of their lists differ.
//!
//! A list can have millions of items, and input waits behind whatever is on the reliable stream. So a
//! list is never sent. An answer holds the hashes of 16 stretches of it, and the next question is
//! about the first stretch that differs, until the stretches are single items.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::diagnose::inspect::Origin;
use crate::ecs::{Checksummer, Entity};

/// The number of stretches in an answer.
pub(super) const FAN_OUT: usize = 16;

/// A state of one machine's simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Moment {
    /// As it really was after a tick whose checksums were compared.
    Check(u64),
    /// In a rerun from the check at `start`, once this many steps have changed something.
    Rerun { start: u64, changes: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum List {
    /// The steps that change something, in a rerun from the check at `start` to the next.
    Steps { start: u64 },
    /// All checksummed values.
    Values(Moment),
    /// One value as a whole, its fields, and the whole again. Empty if there is no such value.
    Fields(Moment, ValueKey),
}

/// Lists of values are in this type's order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct ValueKey {
    /// False for an entity's existence, which comes first since it explains its components'.
    pub(super) is_data: bool,
    pub(super) name: String,
    pub(super) entity: Option<Entity>,
}

/// `index` and `text` only describe an item, and are not compared.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Item {
    /// `index` counts the steps before it in its tick, and `sum` is the checksum after it.
    Step {
        step: Origin,
        index: usize,
        sum: u64,
    },
    Value {
        key: ValueKey,
        sum: u64,
    },
    Field {
        path: String,
        text: String,
        sum: u64,
    },
}

pub(super) fn hash(value: &impl Hash) -> u64 {
    let mut hasher = Checksummer::new(1);
    value.hash(&mut hasher);
    hasher.finish()
}

impl Item {
    fn fingerprint(&self) -> u64 {
        match self {
            Self::Step { step, sum, .. } => hash(&(step, sum)),
            Self::Value { key, sum } => hash(&(key, sum)),
            Self::Field { path, sum, .. } => hash(&(path, sum)),
        }
    }
}

/// Asks for [`FAN_OUT`] stretches of `stride` items each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Question {
    pub(super) list: List,
    pub(super) from: usize,
    pub(super) stride: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Answer {
    pub(super) hashes: [u64; FAN_OUT],
    /// The items themselves, if the stride is 1.
    pub(super) items: Vec<Item>,
    /// Whether every rerun so far has ended on the checksum that the first run did.
    pub(super) is_faithful: bool,
}

impl Question {
    /// The first question about a list of which the asker has `len` items. It reaches beyond their
    /// end, where the other machine may have more.
    pub(super) fn about(list: List, len: usize) -> Self {
        Self { list, from: 0, stride: FAN_OUT.pow(len.checked_ilog(FAN_OUT).unwrap_or(0)) }
    }

    pub(super) fn answer(&self, list: &[Item]) -> Answer {
        let rest = list.get(self.from..).unwrap_or_default();
        let mut hashes = [0; FAN_OUT];
        for (sum, stretch) in hashes.iter_mut().zip(rest.chunks(self.stride.max(1))) {
            *sum = stretch.iter().fold(1, |sum, item| hash(&(sum, item.fingerprint())));
        }
        let shown = if self.stride == 1 { FAN_OUT } else { 0 };
        Answer { hashes, items: rest.iter().take(shown).cloned().collect(), is_faithful: true }
    }
}
