//! What ticks depend on although no snapshot holds it: constants, assets such as prefabs, and the
//! results of the maths library. Two runs agree only if these do, so sessions and recordings compare them.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use crate::ecs::access::Domain;
use crate::ecs::world::{SnapshotError, World};

/// A hash of each of some named things.
pub(crate) type Fingerprints = BTreeMap<String, u64>;

/// The fingerprints of a world's environment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Environment {
    pub(crate) maths: u64,
    /// By the names of their types.
    pub(crate) constants: Fingerprints,
    /// By what messages call them, such as "prefab `goblin`".
    pub(crate) assets: Fingerprints,
}

/// The fingerprints of the data that has been loaded for the ticks to read.
#[derive(Default)]
pub(crate) struct Assets {
    fingerprints: Fingerprints,
    /// Counts the changes to those.
    version: u64,
    lock: Weak<()>,
}

/// While one exists, its world loads no asset.
#[derive(Debug)]
pub(crate) struct AssetLock(#[expect(dead_code, reason = "only its lifetime counts")] Arc<()>);

impl Assets {
    pub(crate) fn edit(&mut self) -> &mut Fingerprints {
        self.version += 1;
        &mut self.fingerprints
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    pub(crate) fn lock(&mut self) -> AssetLock {
        let lock = self.lock.upgrade().unwrap_or_default();
        self.lock = Arc::downgrade(&lock);
        AssetLock(lock)
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.lock.strong_count() > 0
    }
}

impl World {
    /// Hashes every constant, so keep the result.
    pub(crate) fn environment(&self) -> Result<Environment, SnapshotError> {
        let mut constants = Fingerprints::new();
        for entry in self.slots.entries() {
            if entry.slot.data_type().info.domain == Domain::Constant && !entry.is_unset() {
                let sum = entry.summed()?;
                if sum.has_hash_table {
                    return Err(SnapshotError::HashTable(entry.present_name()));
                }
                let total = constants.entry(entry.label.clone()).or_default();
                *total = total.wrapping_add(sum.value);
            }
        }
        let assets = self.assets.fingerprints.clone();
        Ok(Environment { maths: crate::base::math::fingerprint(), constants, assets })
    }
}
