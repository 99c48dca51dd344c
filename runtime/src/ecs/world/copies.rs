//! Spawns copies of a tree of entities, from values that were cloned or read earlier.

use std::sync::Arc;

use super::World;
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::{Bundle, Prototype, is_plain};

/// An entity and its descendants, as values to clone.
pub(crate) struct Tree {
    pub(crate) root: Arc<Prototype>,
    /// Each comes after its parent, and after its earlier siblings.
    pub(crate) descendants: Vec<Descendant>,
}

pub(crate) struct Descendant {
    /// 0 for the root, and otherwise one more than the parent's index in `descendants`.
    pub(crate) parent: usize,
    pub(crate) prototype: Arc<Prototype>,
}

impl World {
    /// Spawns the tree, and returns its root.
    #[inline]
    pub(crate) fn spawn_tree_in(
        &mut self,
        realm: Realm,
        tree: &Tree,
        overrides: impl Bundle,
    ) -> Entity {
        let root = self.ids[realm].take();
        self.spawn_tree(root, tree, overrides);
        root
    }

    /// Spawns the tree, with `root` as the id of its root, which must have been taken already.
    #[inline]
    pub(crate) fn spawn_tree(&mut self, root: Entity, tree: &Tree, overrides: impl Bundle) {
        self.spawn_copy(root, None, &tree.root, overrides);
        if !tree.descendants.is_empty() {
            self.spawn_descendants(root, &tree.descendants, Self::spawn_copy);
        }
    }

    /// Calls `spawn` for each descendant, with its id and its parent's. Returns the root and
    /// then each descendant, or `None` for one that was not spawned.
    pub(super) fn spawn_descendants(
        &mut self,
        root: Entity,
        descendants: &[Descendant],
        spawn: impl Fn(&mut Self, Entity, Option<Entity>, &Prototype, ()),
    ) -> Vec<Option<Entity>> {
        let mut spawned = vec![Some(root)];
        for Descendant { parent, prototype } in descendants {
            // A hook may have despawned the parent, which would have taken its children with it.
            let parent = spawned[*parent].filter(|&it| self.storage.locate_any(it).is_some());
            spawned.push(parent.map(|parent| {
                let child = self.ids[root.realm()].take();
                spawn(self, child, Some(parent), prototype, ());
                child
            }));
        }
        spawned
    }

    /// The entity has its parent by the time that its hooks run.
    #[inline]
    pub(super) fn spawn_copy<B: Bundle>(
        &mut self,
        entity: Entity,
        parent: Option<Entity>,
        of: &Prototype,
        overrides: B,
    ) {
        self.write_copy(entity, parent, of, overrides);
        if !(const { is_plain(&B::into_parts) } && of.is_plain()) {
            self.follow_write(entity, &[]);
        }
    }

    /// Makes the entity, but neither links its relations nor calls its hooks.
    #[inline]
    pub(super) fn write_copy(
        &mut self,
        entity: Entity,
        parent: Option<Entity>,
        of: &Prototype,
        overrides: impl Bundle,
    ) {
        self.storage.spawn_copy(entity, of, overrides.into_parts());
        if entity.is_display() {
            self.record_spawn_tick(entity);
        }
        if let Some(parent) = parent {
            // Only a parent that is being despawned is refused, and the copy then has none.
            _ = self.with_visible(Realm::Display, |world| world.set_parent(entity, parent));
        }
    }
}
