//! One number for the whole simulation, and the parts that it is the sum of.
//!
//! Each value is hashed with its type's name and its entity, and the results are added. So the sum
//! does not depend on tables or on the order of rows, and a mismatch can be taken apart.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::Hash;

use super::{SnapshotError, World};
use crate::access::InterpolationRole;
use crate::data::Checksummer;
use crate::entity::{Entity, Realm};
use crate::hash::stable_hash;
use crate::storage::{RollbackPolicy, Table};

/// What one value adds to the checksum.
struct Part<'a> {
    name: &'a str,
    entity: Option<Entity>,
    sum: u64,
}

impl World {
    fn checksum_parts(&self, mut add: impl FnMut(Part<'_>)) -> Result<(), SnapshotError> {
        let missing = |name: &str| SnapshotError::NoChecksum(name.to_owned());
        let mut part = |name: &str, entity, sum: Checksummer| {
            sum.result().map(|sum| add(Part { name, entity, sum })).map_err(missing)
        };
        let start = |seed: u64, entity: Entity| Checksummer::new(seed ^ entity.to_bits());

        let mut sum = Checksummer::new(0);
        self.ids[Realm::Simulation].hash(&mut sum);
        part("unused ids", None, sum)?;

        for &entity in self.storage.simulation_tables().flat_map(Table::entities) {
            part("Entity", Some(entity), start(0, entity))?;
        }
        for table in self.storage.simulation_tables().chain(self.storage.simulation_sets()) {
            for (component, column) in self.storage.columns(table) {
                if component.data.info.role == InterpolationRole::Copy {
                    continue;
                }
                if !component.data.has_checksum {
                    return Err(missing(&component.data.info.present_name()));
                }
                let seed = stable_hash(0, &[&component.label]);
                for (row, &entity) in table.entities().iter().enumerate() {
                    let mut sum = start(seed, entity);
                    column.checksum(row, &mut sum);
                    part(&component.label, Some(entity), sum)?;
                }
            }
        }

        for entry in self.slots.entries() {
            if entry.meta.policy != RollbackPolicy::Checked || entry.is_unset() {
                continue;
            }
            if !entry.slot.data_type().has_checksum {
                return Err(missing(&entry.present_name()));
            }
            let mut sum = Checksummer::new(stable_hash(0, &[&entry.label]));
            entry.slot.checksum(&mut sum);
            part(&entry.label, None, sum)?;
        }
        Ok(())
    }

    pub(crate) fn checksum(&self) -> Result<u64, SnapshotError> {
        let mut total = 0_u64;
        self.checksum_parts(|part| total = total.wrapping_add(part.sum))?;
        Ok(total)
    }

    pub(crate) fn checksums(&self) -> Result<Checksums, SnapshotError> {
        let mut types = BTreeMap::<String, Sums>::new();
        self.checksum_parts(|Part { name, entity, sum }| {
            if !types.contains_key(name) {
                types.insert(name.to_owned(), Sums::new());
            }
            let sums = types.get_mut(name).expect("it was just added");
            let total = sums.entry(entity).or_default();
            *total = total.wrapping_add(sum);
        })?;
        let components =
            self.storage.types.known().map(|(it, _)| (it.info.label(), it.info.present_name()));
        let slots = self.slots.entries().iter().map(|it| (it.label.clone(), it.present_name()));
        let renamed = components.chain(slots).filter(|(label, present)| label != present);
        Ok(Checksums { types, renamed: renamed.collect() })
    }
}

type Sums = BTreeMap<Option<Entity>, u64>;

/// A checksum taken apart by type and entity, from [`App::checksums`](crate::App::checksums).
///
/// When two machines disagree, have one send this to the other and [`compare`](Self::compare).
#[derive(Clone, Debug, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Checksums {
    types: BTreeMap<String, Sums>,
    /// The present name of each type that has `name = …`, by its label. It is not sent to a peer.
    #[cfg_attr(feature = "serde", serde(skip))]
    renamed: BTreeMap<String, String>,
}

impl PartialEq for Checksums {
    fn eq(&self, other: &Self) -> bool {
        self.types == other.types
    }
}

impl Checksums {
    /// What [`App::checksum`](crate::App::checksum) gives.
    pub fn total(&self) -> u64 {
        self.types.values().flat_map(Sums::values).fold(0, |total, sum| total.wrapping_add(*sum))
    }

    /// Every value that differs or that only one side has, by type and then by entity.
    pub fn compare(&self, other: &Self) -> Vec<Difference> {
        let mut differences = Vec::new();
        for (ours, theirs) in [(self, other), (other, self)] {
            for (name, sums) in &ours.types {
                let same =
                    |entity, sum| theirs.types.get(name).and_then(|s| s.get(entity)) == Some(sum);
                let differing = sums.iter().filter(|&(entity, sum)| !same(entity, sum));
                let name = self.renamed.get(name).or(other.renamed.get(name)).unwrap_or(name);
                differences.extend(
                    differing.map(|(&entity, _)| Difference { name: name.clone(), entity }),
                );
            }
        }
        differences.sort();
        differences.dedup();
        differences
    }
}

/// One value on which two simulations disagree.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difference {
    name: String,
    entity: Option<Entity>,
}

impl Difference {
    /// The name of the value's type. For a `Local` or an inbox it names the system too.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The entity, if the value is a component.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)?;
        self.entity.map_or(Ok(()), |entity| write!(f, " of entity {entity:?}"))
    }
}
