//! Where a value is kept, for tools that do not know its type.

use std::any::TypeId;
use std::hash::Hasher;

use crate::ecs::{Checksummer, Column, Difference, Entity, SlotId, Value, World};

/// Where one value is kept in a world of this process. The value need not exist now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Component(Entity, TypeId),
    Slot(SlotId),
}

impl Place {
    /// The value, and a hash that also covers the fields which a [`Value`] cannot show.
    pub(crate) fn read(self, world: &World) -> Option<(Value, u64)> {
        let mut sum = Checksummer::new(0);
        let value = match self {
            Self::Component(entity, type_id) => {
                let (column, row) = world.cell_of(entity, type_id)?;
                column.feed(row, &mut sum);
                column.describe(row)
            }
            Self::Slot(id) => {
                let slot = Some(&world.slots()[id]).filter(|slot| slot.is_filled())?;
                slot.checksum(&mut sum);
                slot.describe()
            }
        };
        Some((value, sum.finish()))
    }
}

/// The kind of place that a checksummed value has.
///
/// Checksums and traces travel between processes, so they know a value only by a name and an entity.
/// [`PlaceKind::of`] is the one function that tells from those what the value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PlaceKind {
    /// The fact that an entity is alive, which counts as a value so that spawns and despawns show.
    Entity,
    Component,
    /// The events that wait for one reader.
    Inbox,
    /// Any other value without an entity, such as a singleton or a `Local`.
    Slot,
}

impl PlaceKind {
    pub(crate) fn of(name: &str, entity: Option<Entity>) -> Self {
        match entity {
            Some(_) if name == Difference::ENTITY => Self::Entity,
            Some(_) => Self::Component,
            None if name.starts_with("EventReader<") => Self::Inbox,
            None => Self::Slot,
        }
    }
}

/// The value that each living entity has in its place of the kind [`PlaceKind::Entity`].
pub(crate) fn alive() -> Value {
    Value::Opaque("alive".to_owned())
}

impl World {
    /// The column that holds an entity's component, and the index of the value in it.
    pub(crate) fn cell_of(&self, entity: Entity, type_id: TypeId) -> Option<(&Column, usize)> {
        let (storage, at) = (self.storage(), self.storage().locate_any(entity)?);
        storage.cell(storage.types.id(type_id), storage.table(at.table), at.row())
    }

    /// A checksummed value, by the name and the entity that a [`Difference`] would give.
    pub(crate) fn value_of(&self, name: &str, entity: Option<Entity>) -> Option<Value> {
        match PlaceKind::of(name, entity) {
            PlaceKind::Entity => self.contains(entity?).then(alive),
            PlaceKind::Component => {
                let (_, column, row) = self
                    .storage()
                    .components_of(entity?)
                    .find(|&(id, ..)| self.storage().types[id].data.info.present_name() == name)?;
                Some(column.describe(row))
            }
            PlaceKind::Inbox | PlaceKind::Slot => {
                let mut slots =
                    self.slots().entries().iter().filter(|entry| entry.is_checksummed());
                Some(slots.find(|entry| entry.present_name() == name)?.slot.describe())
            }
        }
    }
}
