//! How the page names an entity, a value and a field.

use serde::{Deserialize, Serialize};

use super::answer::{NoAnswer, refused};
use crate::diagnose::inspect::Place;
use crate::ecs::{DataType, Entity, InterpolationRole, RollbackPolicy, TypeInfo, Value, World};
use crate::time::{EcsTime, FixedConfig};

/// One field of a component or, without an entity, of a singleton.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub(super) struct Target {
    pub(super) entity: Option<Id>,
    pub(super) name: String,
    pub(super) field: String,
}

/// An entity's id. It is sent as text, since JavaScript's numbers cannot hold 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Id(pub(super) Entity);

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.0.to_bits().to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().ok().and_then(Entity::from_bits).map(Self).ok_or("that is no entity's id")
    }
}

/// A way to describe the value at a place, if there is one now.
pub(super) fn describer(place: Place, world: &World) -> Option<Box<dyn Fn() -> Value + '_>> {
    match place {
        Place::Component(entity, type_id) => {
            let (column, row) = world.cell_of(entity, type_id)?;
            Some(Box::new(move || column.describe(row)))
        }
        Place::Slot(id) => {
            let slot = Some(&world.slots()[id]).filter(|slot| slot.is_filled())?;
            Some(Box::new(|| slot.describe()))
        }
    }
}

impl TypeInfo {
    pub(super) fn shown_name(&self) -> String {
        without_crate(&self.present_name())
    }
}

/// A few of tickwork's types have the crate in their name, which nobody would type in a search.
pub(super) fn without_crate(name: &str) -> String {
    name.replace("tickwork::", "")
}

/// Whether tickwork declares the type, and not the game.
pub(super) fn is_built_in(data: &DataType) -> bool {
    (data.info.path)().starts_with("tickwork::")
}

/// Whether a singleton is the hierarchy or the index of a relation, which can be as large as the world.
pub(super) fn is_index(data: &DataType) -> bool {
    is_built_in(data) && ["Hierarchy", "Related"].contains(&data.info.name)
}

/// Why the values of a type cannot be edited, if they cannot.
pub(super) fn read_only_reason(data: &DataType) -> Option<&'static str> {
    let is_clock = [std::any::TypeId::of::<EcsTime>(), std::any::TypeId::of::<FixedConfig>()]
        .contains(&data.info.id);
    if is_clock
        || is_index(data)
        || data.callbacks.on_frame_event.is_some()
        || data.info.role == InterpolationRole::Copy
    {
        Some("tickwork keeps this value itself")
    } else if data.callbacks.relation.is_some() {
        Some("a relation is changed only by `insert`")
    } else if data.versions.is_none() {
        Some("only a type that a save can hold can be edited")
    } else {
        None
    }
}

/// Whether a recording can tell a value's past: it is checksummed, and so every tick remakes it.
pub(super) fn has_history(world: &World, data: &DataType, entity: Option<Entity>) -> bool {
    world.storage().types.policy(data) != RollbackPolicy::Transient
        && data.info.role != InterpolationRole::Copy
        && !entity.is_some_and(Entity::is_display)
}

impl Target {
    /// Where its value would be in `world`. The entity need not be alive now.
    pub(super) fn resolve(&self, world: &World) -> Result<(Place, DataType), NoAnswer> {
        let is_named = |data: &DataType| data.info.shown_name() == self.name;
        let found = match self.entity {
            None => world
                .singleton_slots()
                .map(|id| (Place::Slot(id), *world.slots()[id].data_type()))
                .find(|it| is_named(&it.1)),
            Some(Id(entity)) => {
                // Two types can share a name, so the entity's own come first.
                let own = world
                    .storage()
                    .components_of(entity)
                    .map(|(id, ..)| &world.storage().types[id]);
                let data =
                    own.chain(world.storage().types.registered()).map(|it| it.data).find(is_named);
                data.map(|data| (Place::Component(entity, data.info.id), data))
            }
        };
        found.map_or_else(|| refused(format!("the world has no `{}`", self.name)), Ok)
    }
}
