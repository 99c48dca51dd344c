//! Lists the entities whose specs may have changed.
//!
//! A restore and a load mark the rows that they write like any other change, so they need no code here.

use std::mem;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::dimension::Transform;
use super::{
    Body, Collider, Damping, Force, GravityScale, Impulse, Joint, Layers, Locks, Mass, Material,
    Velocity,
};
use crate::base::stamp::Stamp;
use crate::ecs::{
    ChangeCursor, Checkpoint, ComponentId, Disabled, Entity, MatchedTables, Realm, Storage, Table,
    TableId, World,
};
use crate::game::nearby::Positioned;
use crate::game::nearby::ancestors::{Ancestors, Pose, Poses};

/// The components that make an entity part of physics.
pub(super) fn member_ids(storage: &Storage) -> [ComponentId; 3] {
    [storage.id_of::<Body>(), storage.id_of::<Collider>(), storage.id_of::<Joint>()]
}

/// The other components whose values a spec holds. One without fields changes only with its row.
fn value_ids(storage: &Storage) -> [ComponentId; 10] {
    [
        storage.id_of::<Transform>(),
        storage.id_of::<Velocity>(),
        storage.id_of::<Force>(),
        storage.id_of::<Impulse>(),
        storage.id_of::<Mass>(),
        storage.id_of::<Damping>(),
        storage.id_of::<GravityScale>(),
        storage.id_of::<Locks>(),
        storage.id_of::<Material>(),
        storage.id_of::<Layers>(),
    ]
}

/// What it remembers of the world, in order to visit only what has changed.
#[derive(Default)]
pub(super) struct Follower {
    updated_at: Checkpoint,
    /// The identity of the hierarchy. A game can put a clone in its place, which marks no row.
    hierarchy: Stamp,
    matched: MatchedTables,
    /// The entities that each table with members had at the last update.
    rows: FxHashMap<TableId, Vec<Entity>>,
    ancestors: Ancestors,
    /// Of some entities that have children: the body, and whether it is disabled. The specs of their
    /// descendants depend on both.
    parent_bodies: FxHashMap<Entity, (Option<Body>, bool)>,
}

impl Follower {
    /// Those that may differ since the last call, in order. Some of them are no part of physics.
    pub(super) fn changed(&mut self, world: &World) -> Vec<Entity> {
        let (storage, hierarchy) = (world.storage(), world.hierarchy());
        if mem::replace(&mut self.hierarchy, hierarchy.identity()) != hierarchy.identity() {
            self.updated_at = Checkpoint::default();
        }
        let cursor = ChangeCursor::advance(storage, &mut self.updated_at);
        let (mut changed, poses) = (Vec::new(), Transforms(world));
        self.ancestors.list_descendants_of_changed(
            (storage, hierarchy),
            cursor,
            &poses,
            &mut changed,
        );
        self.list_marked_rows(storage, cursor, &mut changed);
        sort(&mut changed);
        if hierarchy.is_empty() {
            self.parent_bodies.clear();
            return changed;
        }

        let mut parents = changed.clone();
        parents.retain(|&entity| self.has_changed_as_parent(world, entity));
        list_descendants(world, &parents, &mut changed);
        sort(&mut changed);
        for ancestor in changed.iter().flat_map(|&entity| hierarchy.ancestors(entity)) {
            self.ancestors.add(ancestor, storage, hierarchy, &poses);
        }
        changed
    }

    /// Passes over all that has been written since the last call to [`changed`](Self::changed).
    pub(super) fn skip_writes(&mut self, world: &World) {
        self.updated_at = world.storage().clock.checkpoint();
    }

    /// Lists the entities of the marked rows, and those that the rows held before.
    fn list_marked_rows(
        &mut self,
        storage: &Storage,
        cursor: ChangeCursor<'_>,
        changed: &mut Vec<Entity>,
    ) {
        // Rows that were removed from the end of a table mark nothing.
        for (&id, known) in &mut self.rows {
            changed.extend(known.drain(storage.table(id).len().min(known.len())..));
        }
        let (members, values) = (member_ids(storage), value_ids(storage));
        let has_members = |table: &Table| {
            table.realm() == Realm::Simulation && members.iter().any(|&id| table.has(id))
        };
        for &id in self.matched.refresh(storage, has_members) {
            let (table, known) = (storage.table(id), self.rows.entry(id).or_default());
            known.extend(&table.entities()[known.len()..]);
            cursor.entities(table).for_each(|rows: Range<usize>| {
                let present = &table.entities()[rows.clone()];
                changed.extend(known[rows.clone()].iter().chain(present));
                known[rows].copy_from_slice(present);
            });
            for (column, id) in table.components().iter().enumerate() {
                if cursor.is_borrowed(table, column)
                    && (members.contains(id) || values.contains(id))
                {
                    cursor
                        .column(table, column)
                        .for_each(|rows| changed.extend(&table.entities()[rows]));
                }
            }
        }
    }

    fn has_changed_as_parent(&mut self, world: &World, entity: Entity) -> bool {
        let known = self.parent_bodies.remove(&entity);
        if world.hierarchy().children(entity).next().is_none() {
            return false;
        }
        let present = (world.get(entity).copied(), world.get::<Disabled>(entity).is_some());
        self.parent_bodies.insert(entity, present);
        known != Some(present)
    }
}

/// Lists the descendants of some entities, which must be in order. Each is listed once.
pub(super) fn list_descendants(world: &World, roots: &[Entity], list: &mut Vec<Entity>) {
    let hierarchy = world.hierarchy();
    let mut waiting: Vec<_> = roots.iter().flat_map(|&root| hierarchy.children(root)).collect();
    while let Some(entity) = waiting.pop() {
        list.push(entity);
        if roots.binary_search(&entity).is_err() {
            waiting.extend(hierarchy.children(entity));
        }
    }
}

/// Puts a list in order, without repeats or display entities.
pub(super) fn sort(entities: &mut Vec<Entity>) {
    entities.retain(|entity| !entity.is_display());
    // The stable sort merges the runs that tables give.
    entities.sort();
    entities.dedup();
}

struct Transforms<'w>(&'w World);

impl Poses for Transforms<'_> {
    fn component(&self) -> ComponentId {
        self.0.storage().id_of::<Transform>()
    }

    fn pose(&self, entity: Entity) -> Pose {
        self.0.get::<Transform>(entity).and_then(Positioned::bits).map_or(Pose::Absent, Pose::Bits)
    }
}
