//! How many entities have each component, and how much memory that takes.

use std::cmp::Reverse;
use std::fmt;

use crate::ecs::World;

/// What one type of component takes, from [`World::usage`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeUsage {
    name: String,
    entities: usize,
    bytes: usize,
}

impl TypeUsage {
    /// The component's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many entities have it.
    pub fn entities(&self) -> usize {
        self.entities
    }

    /// That number times the type's size. What its values own on the heap is not counted.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl fmt::Display for TypeUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} entities, {} bytes", self.name, self.entities, self.bytes)
    }
}

impl World {
    /// Each component that some entity has, with the most bytes first. Display entities count too.
    pub fn usage(&self) -> Vec<TypeUsage> {
        let types = self.storage().types.registered();
        let mut counts = vec![0; types.len()];
        for table in self.storage().tables_and_sets() {
            table.components().iter().for_each(|id| counts[id.index()] += table.len());
        }
        let used = types.iter().zip(counts).filter(|&(_, entities)| entities > 0);
        let mut usage: Vec<_> = used
            .map(|(component, entities)| {
                let info = &component.data.info;
                TypeUsage { name: info.present_name(), entities, bytes: entities * info.size }
            })
            .collect();
        usage.sort_by_cached_key(|it| (Reverse(it.bytes), it.name.clone()));
        usage
    }
}
