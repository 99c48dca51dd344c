//! The values of one entity, or of all singletons.

use std::fmt;

use crate::ecs::{DataKind, DeadEntity, Entity, Singleton, SlotId, Value, World};

/// How many entities `{:#?}` lists.
const MAX_PRINTED: usize = 1000;

/// Values by the names of their types, in the order of those names. It prints one on each line.
#[derive(Clone, PartialEq)]
pub struct Listing(Vec<(String, Value)>);

impl Listing {
    fn new(mut values: Vec<(String, Value)>) -> Self {
        values.sort_by(|a, b| a.0.cmp(&b.0));
        Self(values)
    }

    /// The value of the type with this name, such as `"Health"` or `"State<Screen>"`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|&(own, _)| own == name).map(|(_, value)| value)
    }

    /// Each type's name, with its value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(name, value)| {
            if !matches!(value, Value::Struct(own, _) if own == name) {
                write!(f, "{name}: ")?;
            }
            value.fmt(f).and_then(|()| writeln!(f))
        })
    }
}

impl fmt::Debug for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.iter().map(|(name, value)| (Value::Opaque(name.to_owned()), value));
        f.debug_map().entries(entries).finish()
    }
}

impl World {
    /// All of an entity's components, with their values.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn inspect(&self, entity: Entity) -> Result<Listing, DeadEntity> {
        self.locate(entity)?;
        let components = self.storage().components_of(entity).map(|(id, column, row)| {
            (self.storage().types[id].data.info.present_name(), column.describe(row))
        });
        Ok(Listing::new(components.collect()))
    }

    /// All singletons that have a value.
    pub fn inspect_singletons(&self) -> Listing {
        let entries = self.singleton_slots().map(|id| self.slots().entry(id));
        Listing::new(entries.map(|entry| (entry.present_name(), entry.slot.describe())).collect())
    }

    /// The slots of the singletons that have a value.
    pub(crate) fn singleton_slots(&self) -> impl Iterator<Item = SlotId> {
        self.slots().ids().filter(|&id| {
            let entry = self.slots().entry(id);
            let is_singleton = entry.slot.data_type().info.kind == DataKind::Singleton;
            is_singleton && entry.meta.owner.is_none() && entry.slot.is_filled()
        })
    }

    /// One singleton, if it has a value.
    pub fn inspect_singleton<S: Singleton>(&self) -> Option<Value> {
        self.get_singleton().map(|value| S::DESCRIPTOR.vtable.describe(value))
    }

    /// The entities that are visible now, in the order of the tables.
    fn visible_entities(&self) -> impl Iterator<Item = Entity> {
        let tables = self.storage().active_tables().iter();
        tables.flat_map(|&table| self.storage().table(table).entities()).copied()
    }
}

/// `{:?}` gives the number of entities. `{:#?}` lists the singletons and the first 1,000 entities.
impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists_values = f.alternate();
        let mut out = f.debug_struct("World");
        out.field("entities", &self.len());
        if lists_values {
            out.field("singletons", &self.inspect_singletons());
            for entity in self.visible_entities().take(MAX_PRINTED) {
                _ = self.inspect(entity).map(|listing| out.field(&format!("{entity:?}"), &listing));
            }
        }
        out.finish_non_exhaustive()
    }
}
