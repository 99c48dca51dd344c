//! Clones an entity with its descendants, and the links among them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::World;
use super::copies::{Descendant, Tree};
use super::rollback::frames::display::SpawnedIn;
use crate::base::message::debug_as_display;
use crate::ecs::access::InterpolationRole;
use crate::ecs::entity::{DeadEntity, Entity};
use crate::ecs::storage::{ComponentId, ComponentValue, Prototype, RollbackPolicy};

/// All that it takes to spawn a clone.
pub(crate) struct Original {
    parent: Option<Entity>,
    tree: Tree,
    /// Those to one target come in the order in which they were linked.
    links: Vec<InnerLink>,
}

/// A relation between two entities of a tree, which are numbered as in [`Descendant::parent`].
struct InnerLink {
    relation: ComponentId,
    source: usize,
    target: usize,
}

/// Why an entity could not be cloned.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CloneError {
    /// It is not in the world.
    #[error(transparent)]
    Dead(DeadEntity),
    /// It, or one of its descendants, has the component of this name, which is not `Clone`.
    #[error(
        "an entity with the component `{0}` cannot be cloned; put `#[derive(Clone)]` on that type"
    )]
    NotClone(String),
}

debug_as_display!(CloneError);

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
    /// Each copy is spawned as a bundle would be, with its hooks, a parent before its children. A
    /// [relation](crate::Related) between two of the cloned entities links their copies, and all the
    /// copies then exist before the first hook runs. Any other `Entity` in a component still names the
    /// same entity.
    ///
    /// Left out are the previous and drawn copies of interpolated components, a transient component
    /// that is not `Clone`, and the display children of a simulation entity.
    ///
    /// # Errors
    /// If the entity is dead, or another component is not `Clone`. Nothing is spawned then.
    pub fn clone_entity(&mut self, source: Entity) -> Result<Entity, CloneError> {
        let original = self.original(source)?;
        let copy = self.ids[source.realm()].take();
        self.spawn_clone(copy, &original);
        Ok(copy)
    }

    pub(crate) fn original(&self, root: Entity) -> Result<Original, CloneError> {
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
        Ok(Original {
            parent: self.hierarchy().parent(root),
            tree,
            links: self.links_among(&entities),
        })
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
                values.push(Arc::new(ComponentValue { data, column }));
            } else if policy != RollbackPolicy::Transient {
                // A frame may have added a transient one, and no tick's result may depend on that.
                return Err(CloneError::NotClone(data.info.present_name()));
            }
        }
        Ok(Arc::new(Prototype::new(values)))
    }

    fn links_among(&self, entities: &[Entity]) -> Vec<InnerLink> {
        let (mut links, mut numbers) = (Vec::new(), None::<FxHashMap<Entity, usize>>);
        for &relation in self.storage.types.hooked() {
            let Some(hooks) = self.relation(relation) else { continue };
            let targets = entities.iter().filter_map(|&source| (hooks.target)(self, source));
            let mut targets: Vec<_> = targets.collect();
            if targets.is_empty() {
                continue;
            }
            let numbers =
                numbers.get_or_insert_with(|| entities.iter().copied().zip(0..).collect());
            targets.sort_unstable();
            targets.dedup();
            for entity in targets {
                let Some(&target) = numbers.get(&entity) else { continue };
                let sources = (hooks.sources)(self, entity, usize::MAX);
                let inner = sources.iter().filter_map(|source| numbers.get(source));
                links.extend(inner.map(|&source| InnerLink { relation, source, target }));
            }
        }
        links
    }

    /// Spawns the clone, with `root` as the id of its root, which must have been taken already.
    pub(crate) fn spawn_clone(
        &mut self,
        root: Entity,
        Original { parent, tree, links }: &Original,
    ) {
        let is_simulated = |link: &InnerLink| {
            self.storage.types[link.relation].policy != RollbackPolicy::Transient
        };
        // A link may point at an entity that comes later in the tree, and no hook may find it pointing
        // into the original. So all the copies are then spawned and linked before the first hook runs.
        // A transient link does not count: a frame may have added it, so it must not change the order
        // of ids and hooks.
        let hooks_wait = links.iter().any(is_simulated);
        let spawn = if hooks_wait { Self::write_copy } else { Self::spawn_copy };
        spawn(self, root, *parent, &tree.root, ());
        let copies = self.spawn_descendants(root, &tree.descendants, spawn);
        for link in links {
            if let (Some(source), Some(target)) = (copies[link.source], copies[link.target]) {
                let relation = self.relation(link.relation).expect("it is a relation");
                (relation.set_target)(self, source, target);
                if (relation.sync)(self, source) {
                    self.lose_target(source, link.relation);
                }
            }
        }
        if hooks_wait {
            self.follow_spawns(copies.into_iter().flatten());
        }
    }
}
