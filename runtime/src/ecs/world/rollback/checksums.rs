//! The simulation's checksum, taken apart into the values that it is the sum of.
//!
//! Each value is hashed with its type's name and its entity, and the results are added. So the sum
//! does not depend on tables or on the order of rows, and a mismatch can be taken apart.

use std::collections::BTreeMap;
use std::fmt;

use super::checksum_cache::{id_sum, is_checksummed, missing, unused_ids_sum};
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::Table;
use crate::ecs::world::{SnapshotError, World};

impl World {
    pub(crate) fn checksums(&self) -> Result<Checksums, SnapshotError> {
        let (storage, mut types) = (&self.storage, BTreeMap::<String, Sums>::new());
        let mut add = |name: &str, entity, sum: u64| {
            if !types.contains_key(name) {
                types.insert(name.to_owned(), Sums::new());
            }
            let total = types.get_mut(name).expect("it was just added").entry(entity).or_default();
            *total = total.wrapping_add(sum);
        };
        add("unused ids", None, unused_ids_sum(&self.ids[Realm::Simulation]));
        for &entity in storage.simulation_tables().flat_map(Table::entities) {
            add("Entity", Some(entity), id_sum(entity));
        }
        for table in storage.simulation_tables().chain(storage.simulation_sets()) {
            for (component, column) in storage.columns(table) {
                let entities = if is_checksummed(component)? { table.entities() } else { &[] };
                for (row, &entity) in entities.iter().enumerate() {
                    let sum = column.checksum(component.seed, row, &[entity]).map_err(missing)?;
                    add(&component.label, Some(entity), sum.value);
                }
            }
        }
        for entry in self.slots.entries().iter().filter(|entry| entry.is_checksummed()) {
            add(&entry.label, None, entry.sum()?);
        }
        let components =
            self.storage.types.known().map(|(it, _)| (it.info.label(), it.info.present_name()));
        let slots = self.slots.entries().iter().map(|it| (it.label.clone(), it.present_name()));
        let renamed = components.chain(slots).filter(|(label, present)| label != present);
        Ok(Checksums { types, renamed: Renamed(renamed.collect()) })
    }
}

type Sums = BTreeMap<Option<Entity>, u64>;

/// A checksum taken apart by type and entity, from [`App::checksums`](crate::App::checksums).
///
/// When two machines disagree, have one send this to the other and [`compare`](Self::compare).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Checksums {
    types: BTreeMap<String, Sums>,
    #[cfg_attr(feature = "serde", serde(skip))]
    renamed: Renamed,
}

/// The present name of each type that has `name = …`, by its label. It is not sent to a peer, and so
/// takes no part in comparisons.
#[derive(Clone, Debug, Default, Eq)]
struct Renamed(BTreeMap<String, String>);

impl PartialEq for Renamed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Checksums {
    /// What [`App::checksum`](crate::App::checksum) gives.
    pub fn total(&self) -> u64 {
        self.types.values().flat_map(Sums::values).fold(0, |total, sum| total.wrapping_add(*sum))
    }

    /// Each value's name, entity and checksum.
    pub(crate) fn values(&self) -> impl Iterator<Item = (&str, Option<Entity>, u64)> {
        self.types.iter().flat_map(|(label, sums)| {
            let name = self.renamed.0.get(label).unwrap_or(label);
            sums.iter().map(move |(&entity, &sum)| (name.as_str(), entity, sum))
        })
    }

    /// Every value that differs or that only one side has, by type and then by entity.
    pub fn compare(&self, other: &Self) -> Vec<Difference> {
        let mut differences = Vec::new();
        for (ours, theirs) in [(self, other), (other, self)] {
            for (name, sums) in &ours.types {
                let same =
                    |entity, sum| theirs.types.get(name).and_then(|s| s.get(entity)) == Some(sum);
                let differing = sums.iter().filter(|&(entity, sum)| !same(entity, sum));
                let name = self.renamed.0.get(name).or(other.renamed.0.get(name)).unwrap_or(name);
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
    /// The name of the value's type. For a `Local` or an inbox it names the system too, and
    /// counts which of the values that this system keeps it is: `Local<u32> of spawn, state 2`.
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
        // A slot that is private to a system is named "Type of system, state 1".
        let private = self.name.rsplit_once(", state ");
        match private.and_then(|(rest, number)| Some((rest.rsplit_once(" of ")?, number))) {
            Some(((data, system), "1")) => write!(f, "`{data}` of the system `{system}`")?,
            Some(((data, system), number)) => write!(
                f,
                "`{data}` of the system `{system}` (number {number} of the values that it keeps \
                 between runs)"
            )?,
            None => write!(f, "`{}`", self.name)?,
        }
        self.entity.map_or(Ok(()), |entity| write!(f, " of entity {entity:?}"))
    }
}
