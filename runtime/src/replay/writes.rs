//! Follows one value through some ticks, and notes who changes it.

use std::fmt;

use crate::ecs::data::{Checksummer, Value};
use crate::ecs::entity::Entity;
use crate::ecs::world::{SlotId, World};
use crate::schedule::{Observer, Writer};

/// One change to one value, from [`Replay::writes`](super::Replay::writes).
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    tick: u64,
    writer: Writer,
    before: Option<Value>,
    after: Option<Value>,
}

impl Write {
    /// The tick in which it happened. A change between two ticks belongs to the later one.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The system that made it, directly or through a command. Otherwise it is `(host)` for a change
    /// between ticks, `(tick)` for the clock and the input, or `(state change)`.
    pub fn system(&self) -> &str {
        self.writer.name
    }

    /// Whether the system made it through a command.
    pub fn is_by_command(&self) -> bool {
        self.writer.by_command
    }

    /// The value before; `None` if this change added it.
    pub fn before(&self) -> Option<&Value> {
        self.before.as_ref()
    }

    /// The value after; `None` if this change removed it, or despawned its entity.
    pub fn after(&self) -> Option<&Value> {
        self.after.as_ref()
    }

    /// The path of the first field that changed, such as `position.x`. It is empty if the value has
    /// no fields, or was added or removed.
    pub fn field(&self) -> String {
        let both = self.before().zip(self.after());
        both.and_then(|(before, after)| before.first_difference(after)).unwrap_or_default().0
    }
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}: {} ", self.tick, self.writer)?;
        match (self.before(), self.after()) {
            (Some(before), Some(after)) => write!(f, "changed {before} to {after}"),
            (None, Some(after)) => write!(f, "added {after}"),
            (Some(before), None) => write!(f, "removed {before}"),
            (None, None) => Ok(()),
        }
    }
}

/// Where one value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Component(Entity, std::any::TypeId),
    Slot(SlotId),
}

impl Place {
    /// The value, and a hash that also covers the fields which it cannot show.
    pub(crate) fn read(self, world: &World) -> Option<(Value, u64)> {
        let mut sum = Checksummer::new(0);
        let value = match self {
            Self::Component(entity, type_id) => {
                let (storage, at) = (&world.storage, world.storage.locate_any(entity)?);
                let id = storage.types.id(type_id);
                let (column, row) = storage.cell(id, storage.table(at.table), at.row())?;
                column.feed(row, &mut sum);
                column.describe(row)
            }
            Self::Slot(id) => {
                let slot = Some(&world.slots[id]).filter(|slot| slot.is_filled())?;
                slot.checksum(&mut sum);
                slot.describe()
            }
        };
        Some((value, std::hash::Hasher::finish(&sum)))
    }
}

pub(crate) struct WriteFinder {
    place: Place,
    last: Option<(Value, u64)>,
    pub(crate) found: Vec<Write>,
}

impl WriteFinder {
    pub(crate) fn new(place: Place, world: &World) -> Self {
        Self { place, last: place.read(world), found: Vec::new() }
    }
}

impl Observer for WriteFinder {
    fn after(&mut self, writer: Writer, world: &World) {
        let now = self.place.read(world);
        if now != self.last {
            let after = now.as_ref().map(|(value, _)| value.clone());
            let before = std::mem::replace(&mut self.last, now).map(|(value, _)| value);
            self.found.push(Write { tick: writer.tick(world), writer, before, after });
        }
    }
}
