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
            add(Difference::ENTITY, Some(entity), id_sum(entity));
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
    /// The present name of each type that has `name = …`, by its label. It is not sent to a peer, and
    /// so takes no part in comparisons.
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

    /// Each value's name, entity and checksum.
    pub(crate) fn values(&self) -> impl Iterator<Item = (&str, Option<Entity>, u64)> {
        self.types.iter().flat_map(|(label, sums)| {
            let name = self.renamed.get(label).unwrap_or(label);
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
                let name = self.renamed.get(name).or(other.renamed.get(name)).unwrap_or(name);
                differences.extend(differing.map(|(&entity, _)| Difference {
                    name: name.clone(),
                    entity,
                    field: None,
                }));
            }
        }
        differences.sort();
        differences.dedup();
        differences
    }
}

/// The most bytes of a value that a message shows.
const MAX_SHOWN: usize = 200;

/// One value on which two simulations disagree.
///
/// [`Checksums::compare`] has only hashes to go by, so its differences have a name and an entity, but
/// no field and no values. All others also have the first field that differs, and both of its values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difference {
    name: String,
    entity: Option<Entity>,
    field: Option<Field>,
}

/// The path of a field, and its text on each side that has it.
type Field = (String, [Option<String>; 2]);

impl Difference {
    /// The name under which an entity's being alive counts as a value.
    pub(crate) const ENTITY: &'static str = "Entity";

    pub(crate) fn in_field(name: &str, entity: Option<Entity>, field: Field) -> Self {
        Self { name: name.to_owned(), entity, field: Some(field) }
    }

    /// The name of the value's type. For a `Local` or an inbox it names the system too, and
    /// counts which of the values that this system keeps it is: `Local<u32> of spawn, state 2`.
    /// It is `Entity` if an entity is alive on one side only.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The entity, if the value is a component.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// The path of the first field that differs, such as `position.x`. It is empty if the value
    /// has no fields, or if only one side has the value.
    pub fn field(&self) -> &str {
        self.field.as_ref().map_or("", |(path, _)| path)
    }

    /// The field on the side whose method was called, as text; `None` if that side lacks it.
    pub fn ours(&self) -> Option<&str> {
        self.field.as_ref()?.1[0].as_deref()
    }

    /// The field on the other side.
    pub fn theirs(&self) -> Option<&str> {
        self.field.as_ref()?.1[1].as_deref()
    }

    /// The type, the field and the entity, as messages name them.
    pub(crate) fn place(&self) -> String {
        let dot = if self.field().is_empty() { "" } else { "." };
        let entity = self.entity.map(|entity| format!(" of entity {entity:?}")).unwrap_or_default();
        format!("`{}{dot}{}`{entity}", self.name, self.field())
    }

    /// Both values, as messages show them.
    pub(crate) fn shown(&self) -> [String; 2] {
        [self.ours(), self.theirs()].map(|value| match value {
            None => "absent".to_owned(),
            Some(text) if text.len() <= MAX_SHOWN => text.to_owned(),
            Some(text) => format!("{}…", &text[..text.floor_char_boundary(MAX_SHOWN)]),
        })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.field.is_some() {
            return match self.shown() {
                [ours, theirs] if ours == theirs => write!(f, "{} differs", self.place()),
                [ours, theirs] => write!(f, "{} is {ours} here and {theirs} there", self.place()),
            };
        }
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
