//! Spawns copies of a tree of entities: of one that is in the world, or of a prefab.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use super::World;
use super::display::SpawnedIn;
use crate::access::InterpolationRole;
use crate::entity::{DeadEntity, Entity, Realm};
use crate::message::debug_as_display;
use crate::storage::{Bundle, Prototype, RollbackPolicy, Value, is_plain};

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

/// Why an entity could not be cloned.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum CloneError {
    /// It is not in the world.
    Dead(DeadEntity),
    /// It, or one of its descendants, has the component of this name, which is not `Clone`.
    NotClone(String),
}

impl fmt::Display for CloneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dead(dead) => fmt::Display::fmt(dead, f),
            Self::NotClone(name) => write!(
                f,
                "an entity with the component `{name}` cannot be cloned; put `#[derive(Clone)]` on that type"
            ),
        }
    }
}

debug_as_display!(CloneError);

impl Error for CloneError {}

impl World {
    /// Spawns a copy of an entity and of its children, with the same parent, and returns it.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// #[derive(Component, Clone)]
    /// struct Health(u32);
    ///
    /// let mut world = World::new();
    /// let slime = world.spawn(Health(8));
    /// let twin = world.clone_entity(slime)?;
    /// assert_eq!(world.get::<Health>(twin).unwrap().0, 8);
    /// # Ok::<(), tickwork::CloneError>(())
    /// ```
    ///
    /// Each copy is spawned as a bundle would be, with its hooks, a parent before its children. An
    /// `Entity` in a component still names the same entity. Left out are the previous and drawn copies
    /// of interpolated components, a transient component that is not `Clone`, and the display children
    /// of a simulation entity.
    ///
    /// # Errors
    /// If the entity is dead, or another component is not `Clone`. Nothing is spawned then.
    pub fn clone_entity(&mut self, source: Entity) -> Result<Entity, CloneError> {
        let tree = self.tree_of(source)?;
        let copy = self.ids[source.realm()].take();
        self.spawn_tree(copy, self.hierarchy().parent(source), &tree, ());
        Ok(copy)
    }

    pub(crate) fn tree_of(&self, root: Entity) -> Result<Tree, CloneError> {
        self.locate(root).map_err(CloneError::Dead)?;
        let mut tree = Tree { root: self.prototype_of(root)?, descendants: Vec::new() };
        let (mut entities, mut parent) = (vec![root], 0);
        while let Some(&entity) = entities.get(parent) {
            for child in self.hierarchy().children_in_order(entity) {
                tree.descendants.push(Descendant { parent, prototype: self.prototype_of(child)? });
                entities.push(child);
            }
            parent += 1;
        }
        Ok(tree)
    }

    fn prototype_of(&self, entity: Entity) -> Result<Arc<Prototype>, CloneError> {
        let mut values = Vec::new();
        for (id, source, row) in self.storage.components_of(entity) {
            let (data, policy) = (self.storage.types[id].data, self.storage.types[id].policy);
            if data.info.role == InterpolationRole::Copy || id == self.storage.id_of::<SpawnedIn>()
            {
                continue;
            }
            if data.is_clone {
                let mut column = data.new_column();
                source.push_clone(row, &mut column);
                values.push(Arc::new(Value { data, column }));
            } else if policy != RollbackPolicy::Transient {
                // A frame may have added a transient one, and no tick's result may depend on that.
                return Err(CloneError::NotClone(data.info.present_name()));
            }
        }
        Ok(Arc::new(Prototype::new(values)))
    }

    /// Spawns the tree, with `root` as the id of its root, which must have been taken already.
    #[inline]
    pub(crate) fn spawn_tree(
        &mut self,
        root: Entity,
        parent: Option<Entity>,
        tree: &Tree,
        overrides: impl Bundle,
    ) {
        self.spawn_copy(root, parent, &tree.root, overrides);
        if !tree.descendants.is_empty() {
            self.spawn_descendants(root, &tree.descendants);
        }
    }

    fn spawn_descendants(&mut self, root: Entity, descendants: &[Descendant]) {
        let mut spawned = vec![Some(root)];
        for Descendant { parent, prototype } in descendants {
            // A hook may have despawned the parent, which would have taken its children with it.
            let parent = spawned[*parent].filter(|&it| self.storage.locate_any(it).is_some());
            spawned.push(parent.map(|parent| {
                let child = self.ids[root.realm()].take();
                self.spawn_copy(child, Some(parent), prototype, ());
                child
            }));
        }
    }

    /// The entity has its parent by the time that its hooks run.
    #[inline]
    fn spawn_copy<B: Bundle>(
        &mut self,
        entity: Entity,
        parent: Option<Entity>,
        of: &Prototype,
        overrides: B,
    ) {
        let write = |world: &mut Self| {
            world.storage.spawn_copy(entity, of, overrides.into_parts());
            if entity.is_display() {
                world.record_spawn_tick(entity);
            }
            if let Some(parent) = parent {
                // Only a parent that is being despawned is refused, and the copy then has none.
                _ = world.with_visible(Realm::Display, |world| world.set_parent(entity, parent));
            }
        };
        if const { is_plain(&B::into_parts) } && of.is_plain() {
            write(self);
        } else {
            self.with_add_hooks(entity, write);
        }
    }
}
