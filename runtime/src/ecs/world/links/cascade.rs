//! Despawns an entity with all that depends on it.
//!
//! It is a depth-first walk with a stack of its own, so a chain may be of any length. An entity's
//! `on_remove` hooks are called on the way down, while its children and sources still exist. It is
//! removed on the way up, once nothing points at it. An entity that is met again on the way down
//! closes a ring, and is only unlinked.

use crate::ecs::entity::Entity;
use crate::ecs::storage::ComponentId;
use crate::ecs::world::World;

/// What a despawn attends to.
#[derive(Clone, Copy)]
enum Cascade {
    /// Only the hierarchy: for a world with no hooks or relations, and for a restore or a load,
    /// which calls no hook and repairs the relations afterwards.
    Children,
    /// The hierarchy, hooks and relations.
    Everything,
}

impl World {
    /// Despawns an entity and its descendants. It calls no hook, and leaves relations to a repair.
    #[inline]
    pub(crate) fn despawn_tree(&mut self, root: Entity) {
        if self.hierarchy().parent_if_linked(root).is_some() {
            return self.cascade(root, Cascade::Children);
        }
        self.doubt_links_of(root);
        self.despawn_alone(root);
    }

    /// Does nothing if the entity is dead, or its despawn has begun.
    pub(in crate::ecs::world) fn despawn_with_hooks(&mut self, root: Entity) {
        if self.is_dying(root) || self.storage.locate_any(root).is_none() {
            return;
        }
        self.nested(|world| {
            world.begin_despawn(root);
            world.end_display_children(root);
            world.cascade(root, Cascade::Everything);
        });
    }

    #[inline]
    fn cascade(&mut self, root: Entity, cascade: Cascade) {
        let mut stack = self.lifecycle.entity_lists.pop().unwrap_or_default();
        stack.push(root);
        while let Some(&entity) = stack.last() {
            let dependent = match cascade {
                Cascade::Children => self.hierarchy().first_child(entity),
                Cascade::Everything => self.begin_next_dependent(entity),
            };
            if let Some(dependent) = dependent {
                stack.push(dependent);
                continue;
            }
            stack.pop();
            match cascade {
                Cascade::Children => self.doubt_links_of(entity),
                Cascade::Everything => {
                    self.for_each_hooked(entity, Self::forget_component);
                    self.lifecycle.dying.remove(&entity);
                }
            }
            self.relink(entity, None);
            self.despawn_alone(entity);
        }
        self.lifecycle.entity_lists.push(stack);
    }

    /// Marks the entity as dying, and calls its `on_remove` hooks.
    fn begin_despawn(&mut self, entity: Entity) {
        self.lifecycle.dying.insert(entity);
        let types = &self.storage.types;
        if types.hooked().iter().any(|&id| types[id].data.callbacks.on_remove.is_some()) {
            self.for_each_hooked(entity, Self::call_remove_hook);
        }
    }

    /// Visits the components with hooks, and the relations, that the entity has before the first visit.
    fn for_each_hooked(&mut self, entity: Entity, visit: impl Fn(&mut Self, Entity, ComponentId)) {
        self.with_list(|world, hooked| {
            hooked.extend(world.hooked_components(entity));
            for &id in &*hooked {
                visit(world, entity, id);
            }
        });
    }

    /// Begins the despawn of the next child or source that must go with `entity`. On the way it
    /// removes the relations of the sources that stay.
    fn begin_next_dependent(&mut self, entity: Entity) -> Option<Entity> {
        while let Some(child) = self.hierarchy().first_child(entity) {
            if !self.is_dying(child) {
                self.begin_despawn(child);
                return Some(child);
            }
            self.relink(child, None);
        }
        // A hook may register more types, so the list is read anew at each step. A new type shifts
        // others towards the end, so one may be visited twice, but none is missed.
        let mut next = 0;
        while let Some(&id) = self.storage.types.hooked().get(next) {
            next += 1;
            let Some(relation) = self.relation(id) else { continue };
            while let Some(source) = (relation.first_source)(self, entity) {
                if self.is_dying(source) {
                    (relation.unlink)(self, source);
                } else if !relation.despawns {
                    self.remove_components(source, &[id]);
                } else if !(source.is_display() && self.park_source(source, entity, true)) {
                    self.begin_despawn(source);
                    self.end_display_children(source);
                    return Some(source);
                }
            }
        }
        None
    }
}
