//! Finds the entities that have moved because an ancestor has.
//!
//! The write logs tell only which blocks of rows were borrowed. So each entity that a position in the
//! index depends on is remembered, with its transform and its parent. Its descendants are read again
//! only when one of those two differs.

use crate::ecs::{ChangeCursor, ComponentId, Entity, EntityMap, Hierarchy, Storage, TableId};

/// What is known of an entity's own transform.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pose {
    /// It has none, and only groups its children.
    Absent,
    Bits([u32; 8]),
    /// It is a game's own type, which cannot be compared.
    Unknown,
}

/// Reads the component that one index is made from.
pub(crate) trait Poses {
    fn component(&self) -> ComponentId;

    fn pose(&self, entity: Entity) -> Pose;
}

/// All that an entity adds to the positions of its descendants.
#[derive(PartialEq, Eq)]
struct Ancestor {
    pose: Pose,
    parent: Option<Entity>,
}

/// The entities that are, or have been, an ancestor of one in the index.
#[derive(Default)]
pub(crate) struct Ancestors {
    /// Boxed, since the map has a place for every entity up to the highest.
    known: EntityMap<Box<Ancestor>>,
    /// Those that have held any of them. A write to a transform in another table moves no descendant.
    tables: Vec<TableId>,
    /// For the walk over descendants. It is kept for its buffer.
    stack: Vec<(Entity, ())>,
}

impl Ancestors {
    #[inline]
    pub(crate) fn add(
        &mut self,
        entity: Entity,
        storage: &Storage,
        hierarchy: &Hierarchy,
        poses: &dyn Poses,
    ) {
        if self.known.get_in_realm(entity).is_none() {
            let present = Ancestor { pose: poses.pose(entity), parent: hierarchy.parent(entity) };
            self.known.insert(entity, Box::new(present));
            storage.locate_any(entity).inspect(|at| self.add_table(at.table));
        }
    }

    fn add_table(&mut self, table: TableId) {
        if !self.tables.contains(&table) {
            self.tables.push(table);
        }
    }

    /// Adds to `stale` the descendants of each ancestor that has changed. The entities that are in
    /// `stale` already are checked too, since their transform may be a sparse component.
    pub(crate) fn list_descendants_of_changed(
        &mut self,
        (storage, hierarchy): (&Storage, &Hierarchy),
        cursor: ChangeCursor<'_>,
        poses: &dyn Poses,
        stale: &mut Vec<Entity>,
    ) {
        if self.tables.is_empty() {
            return;
        }
        for at in 0..stale.len() {
            self.check(stale[at], hierarchy, poses, stale);
        }
        for &id in storage.active_tables() {
            let table = storage.table(id);
            let written = cursor.component(table, poses.component());
            // A change of parent, and an entity's arrival in a table, count as a new row.
            let changed =
                written.filter(|_| self.tables.contains(&id)).unwrap_or(cursor.entities(table));
            let mut has_ancestor = false;
            changed.for_each(|rows| {
                for &entity in &table.entities()[rows] {
                    has_ancestor |= self.check(entity, hierarchy, poses, stale);
                }
            });
            if has_ancestor {
                self.add_table(id);
            }
        }
    }

    /// Lists the entity's descendants if it has changed. Returns whether it is an ancestor.
    #[inline]
    fn check(
        &mut self,
        entity: Entity,
        hierarchy: &Hierarchy,
        poses: &dyn Poses,
        stale: &mut Vec<Entity>,
    ) -> bool {
        let Some(known) = self.known.get_mut(entity) else { return false };
        let present = Ancestor { pose: poses.pose(entity), parent: hierarchy.parent(entity) };
        if present != **known || present.pose == Pose::Unknown {
            **known = present;
            hierarchy.for_each_descendant(entity, (), &mut self.stack, |it, ()| stale.push(it));
        }
        true
    }
}
