//! Where two simulations differ, down to the field.

use std::fmt;

use crate::ecs::data::Value;
use crate::ecs::entity::Entity;
use crate::ecs::world::{Difference, Snapshot, SnapshotError, World};

/// The most characters of a value that a message shows.
const MAX_SHOWN: usize = 200;

/// One field in which two simulations differ, with both of its values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldDifference {
    pub(crate) name: String,
    pub(crate) entity: Option<Entity>,
    pub(crate) field: String,
    pub(crate) values: [Option<String>; 2],
}

impl FieldDifference {
    /// The name of the value's type. For a `Local` or an inbox it names the system too.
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
        &self.field
    }

    /// The field on the side whose method was called, as text; `None` if that side lacks it.
    pub fn ours(&self) -> Option<&str> {
        self.values[0].as_deref()
    }

    /// The field on the other side.
    pub fn theirs(&self) -> Option<&str> {
        self.values[1].as_deref()
    }

    /// The type, the field and the entity, as messages name them.
    pub(crate) fn place(&self) -> String {
        let dot = if self.field.is_empty() { "" } else { "." };
        let entity = self.entity.map(|entity| format!(" of entity {entity:?}")).unwrap_or_default();
        format!("`{}{dot}{}`{entity}", self.name, self.field)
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

impl fmt::Display for FieldDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shown() {
            [ours, theirs] if ours == theirs => write!(f, "{} differs", self.place()),
            [ours, theirs] => write!(f, "{} is {ours} here and {theirs} there", self.place()),
        }
    }
}

impl World {
    /// Every checksummed value in which this simulation differs from another, by type and then by
    /// entity, each with its first differing field. It is empty exactly if their checksums agree.
    ///
    /// # Errors
    /// As for [`App::checksum`](crate::App::checksum).
    pub fn differences(&self, other: &Self) -> Result<Vec<FieldDifference>, SnapshotError> {
        let differences = self.checksums()?.compare(&other.checksums()?);
        let detail = |difference: &Difference| {
            let whole =
                [self, other].map(|world| world.value_of(difference.name(), difference.entity()));
            let leaf = match &whole {
                [Some(ours), Some(theirs)] => ours.first_difference(theirs),
                _ => None,
            };
            let (field, values) = leaf.unwrap_or_else(|| {
                (String::new(), whole.map(|value| value.as_ref().map(Value::to_string)))
            });
            let (name, entity) = (difference.name().to_owned(), difference.entity());
            FieldDifference { name, entity, field, values }
        };
        Ok(differences.iter().map(detail).collect())
    }

    /// A checksummed value, by the name and the entity that a [`Difference`] would give.
    pub(crate) fn value_of(&self, name: &str, entity: Option<Entity>) -> Option<Value> {
        let Some(entity) = entity else {
            let mut slots = self.slots.entries().iter().filter(|entry| entry.is_checksummed());
            let entry = slots.find(|entry| entry.present_name() == name)?;
            return Some(entry.slot.describe());
        };
        if name == "Entity" {
            return self.contains(entity).then(|| Value::Opaque("alive".to_owned()));
        }
        let (_, column, row) = self
            .storage
            .components_of(entity)
            .find(|&(id, ..)| self.storage.types[id].data.info.present_name() == name)?;
        Some(column.describe(row))
    }
}

impl Snapshot {
    /// [`World::differences`] between two snapshots.
    ///
    /// # Errors
    /// If either is empty, or has no checksum.
    pub fn differences(&self, other: &Self) -> Result<Vec<FieldDifference>, SnapshotError> {
        let (mut ours, mut theirs) = (World::new(), World::new());
        ours.restore(self)?;
        theirs.restore(other)?;
        ours.differences(&theirs)
    }
}
