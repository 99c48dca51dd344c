//! The removals on a bare world, kept for the readers of `Removed` that are run later.
//!
//! An app needs none of this, since it knows its readers before anything is spawned.

use super::World;
use crate::ecs::entity::Entity;
use crate::ecs::storage::{ComponentId, Location, TableId};

/// At least this many of the latest removals are kept, and at most twice as many.
const KEPT: usize = 1 << 15;

#[derive(Clone, Copy)]
enum Lost {
    One(ComponentId),
    /// Every component of a table.
    Row(TableId),
}

#[derive(Default)]
pub(super) struct Removals {
    older: Vec<(Entity, Lost)>,
    newer: Vec<(Entity, Lost)>,
}

impl Removals {
    #[inline]
    fn push(&mut self, entity: Entity, lost: Lost) {
        if self.newer.len() == self.newer.capacity() {
            self.make_room();
        }
        self.newer.push((entity, lost));
    }

    #[inline]
    pub(super) fn push_one(&mut self, entity: Entity, component: ComponentId) {
        self.push(entity, Lost::One(component));
    }

    #[cold]
    fn make_room(&mut self) {
        if self.newer.len() >= KEPT {
            std::mem::swap(&mut self.older, &mut self.newer);
            self.newer.clear();
        }
    }
}

impl World {
    #[inline]
    pub(super) fn record_removal(&mut self, entity: Entity, component: ComponentId) {
        if !self.subscribers.in_app {
            self.removals.push_one(entity, component);
        }
    }

    /// Must be called while the entity still has its components.
    #[inline]
    pub(super) fn record_despawn(&mut self, entity: Entity, at: Location) {
        if !self.subscribers.in_app {
            self.removals.push(entity, Lost::Row(at.table));
            for component in self.storage.sparse_components_of(entity) {
                self.removals.push_one(entity, component);
            }
        }
    }

    /// The entities that have lost a component on this bare world, oldest first.
    pub(crate) fn past_removals(&self, component: ComponentId) -> impl Iterator<Item = Entity> {
        self.removals.older.iter().chain(&self.removals.newer).filter_map(move |&(entity, lost)| {
            match lost {
                Lost::One(id) => (id == component).then_some(entity),
                Lost::Row(table) => self.storage.table(table).has(component).then_some(entity),
            }
        })
    }
}
