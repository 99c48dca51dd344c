//! Despawns an entity with all that depends on it, in a world that has hooks or relations.
//!
//! It is a depth-first walk with a stack of its own, so a chain may be of any length. An entity's
//! `on_remove` hooks are called on the way down, while its children and sources still exist. It is
//! taken away on the way up, once nothing points at it. An entity that is met again on the way down
//! closes a ring, and is only unlinked.

use super::World;
use crate::ecs::entity::Entity;

impl World {
    /// Does nothing if the entity is dead, or its despawn has begun.
    pub(super) fn despawn_with_hooks(&mut self, root: Entity) {
        if self.is_dying(root) || self.storage.locate_any(root).is_none() {
            return;
        }
        self.nested(|world| {
            let mut stack = world.lifecycle.entity_lists.pop().unwrap_or_default();
            world.begin_despawn(root);
            world.end_display_children(root);
            stack.push(root);
            while let Some(&entity) = stack.last() {
                if let Some(dependent) = world.begin_next_dependent(entity) {
                    stack.push(dependent);
                } else {
                    stack.pop();
                    world.finish_despawn(entity);
                }
            }
            world.lifecycle.entity_lists.push(stack);
        });
    }

    fn begin_despawn(&mut self, entity: Entity) {
        self.lifecycle.dying.insert(entity);
        self.with_list(|world, hooked| {
            hooked.extend(world.hooked_components(entity));
            for &id in &*hooked {
                world.call_remove_hook(entity, id);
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
        // A hook may register more types, which moves those at later places to later ones still.
        let mut next = 0;
        while let Some(&id) = self.storage.types.hooked().get(next) {
            next += 1;
            let Some(relation) = self.relation(id) else { continue };
            while let Some(source) = (relation.first_source)(self, entity) {
                if self.is_dying(source) {
                    (relation.unlink)(self, source);
                } else if relation.despawns {
                    self.begin_despawn(source);
                    self.end_display_children(source);
                    return Some(source);
                } else {
                    self.remove_components(source, &[id]);
                }
            }
        }
        None
    }

    fn finish_despawn(&mut self, entity: Entity) {
        self.with_list(|world, hooked| {
            hooked.extend(world.hooked_components(entity));
            for &id in &*hooked {
                world.forget_component(entity, id);
            }
        });
        self.lifecycle.dying.remove(&entity);
        self.relink(entity, None);
        self.despawn_alone(entity);
    }
}
