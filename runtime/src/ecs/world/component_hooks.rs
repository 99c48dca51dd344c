//! Calls a game's `on_add` and `on_remove` hooks, and keeps the indexes of relations up to date.
//!
//! A hook gets the whole world, so after each call the entity may have other components, or be dead.
//! Nothing is therefore kept across a call but ids. Types without hooks never come here.

use rustc_hash::FxHashSet;

use super::World;
use super::callbacks::{ComponentHook, RelationCallbacks};
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::{ComponentId, Parts};

/// How many hooks may run inside one another. A debug build fits this many into a stack of 1 MB.
const MAX_NESTED_HOOKS: u32 = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    /// How many calls of [`World::nested`] are under way, and how many of those are for a hook.
    depth: u32,
    hooks: u32,
    /// Whether hooks are skipped, as they are while a restore or a load mends links.
    muted: bool,
}

/// The insertions, removals and despawns that are under way. Both sets are empty when none is.
#[derive(Default)]
pub(super) struct HookCalls {
    nesting: Nesting,
    /// The components whose `on_remove` hook must not be called, because it has been called already or
    /// because their `on_add` hook has not run yet.
    pub(super) settled: FxHashSet<(Entity, ComponentId)>,
    /// The entities whose despawn has begun.
    pub(super) dying: FxHashSet<Entity>,
    /// Empty lists, kept for their buffers. Each level of nesting takes its own.
    component_lists: Vec<Vec<ComponentId>>,
    pub(super) entity_lists: Vec<Vec<Entity>>,
}

impl World {
    /// Runs `work` as one insertion, removal or despawn, which may be inside another. When the outermost
    /// ends, even by a panic, `settled` and `dying` are cleared.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        struct Guard<'a>(&'a mut World, Nesting);

        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                let lifecycle = &mut self.0.lifecycle;
                lifecycle.nesting = self.1;
                if self.1.depth == 0 {
                    lifecycle.settled.clear();
                    lifecycle.dying.clear();
                }
            }
        }

        let outer = self.lifecycle.nesting;
        self.lifecycle.nesting.depth += 1;
        work(Guard(self, outer).0)
    }

    /// Lends `work` an empty list.
    pub(super) fn with_list(&mut self, work: impl FnOnce(&mut Self, &mut Vec<ComponentId>)) {
        let mut list = self.lifecycle.component_lists.pop().unwrap_or_default();
        work(self, &mut list);
        list.clear();
        self.lifecycle.component_lists.push(list);
    }

    /// Whether an `on_add` or `on_remove` hook is running.
    #[inline]
    pub(crate) fn is_in_hook(&self) -> bool {
        self.lifecycle.nesting.hooks > 0
    }

    #[inline]
    pub(crate) fn is_dying(&self, entity: Entity) -> bool {
        self.lifecycle.dying.contains(&entity)
    }

    /// An entity's components that have hooks or are relations, in the order of their names.
    pub(super) fn hooked_components(&self, entity: Entity) -> impl Iterator<Item = ComponentId> {
        self.storage.types.hooked().iter().copied().filter(move |&id| self.has(entity, id))
    }

    pub(super) fn relation(&self, id: ComponentId) -> Option<&'static RelationCallbacks> {
        self.storage.types[id].data.callbacks.relation
    }

    fn call_hook(&mut self, hook: ComponentHook, entity: Entity, component: ComponentId) {
        let Nesting { hooks, muted, .. } = self.lifecycle.nesting;
        if muted {
            return;
        }
        if hooks == MAX_NESTED_HOOKS {
            self.report_endless_chain(component);
        }
        // A command can see display entities even in a tick, but the simulation's hooks must not.
        let visible = match entity.realm() {
            Realm::Simulation if !self.time().in_tick() => self.storage.visible_realm(),
            own => own,
        };
        self.nested(|world| {
            world.lifecycle.nesting.hooks += 1;
            world.with_visible(visible, |world| hook(world, entity));
        });
    }

    #[cold]
    #[inline(never)]
    fn report_endless_chain(&self, component: ComponentId) -> ! {
        panic!(
            "an endless chain of hooks: a hook of `{}` was due inside {MAX_NESTED_HOOKS} others; \
             make the hooks stop setting each other off (an `insert` that replaces a value calls its \
             hooks, and `get_mut` does not) or, to despawn a long chain of entities, \
             link them by a relation with `on_target_despawn = despawn`",
            self.storage.types[component].data.info.present_name()
        );
    }

    /// Gives `parts` to a living entity, after the `on_remove` hooks of the values that they replace.
    /// The rest is as in [`follow_write`](Self::follow_write).
    #[inline]
    pub(super) fn insert_with_hooks(&mut self, entity: Entity, parts: impl Parts) {
        self.with_list(|world, kept| {
            world.nested(|world| {
                kept.extend(world.hooked_components(entity));
                if kept.iter().any(|&id| world.has_game_hook(id)) {
                    world.with_list(|world, given| {
                        world.storage.register_parts(&parts, given);
                        world.before_replacement(entity, given, kept);
                    });
                }
                // A hook may have moved the entity's row, or despawned it.
                if let Some(at) = world.storage.locate_any(entity) {
                    world.storage.insert(entity, at, parts);
                    world.follow_write(entity, kept);
                }
            });
        });
    }

    fn has_game_hook(&self, id: ComponentId) -> bool {
        let hooks = &self.storage.types[id].data.callbacks;
        hooks.on_add.is_some() || hooks.on_remove.is_some()
    }

    /// Calls the `on_remove` hook of each value that one of the `given` components is about to
    /// replace. `kept` then lists the entity's hooked components that are not owed an `on_add`.
    fn before_replacement(
        &mut self,
        entity: Entity,
        given: &[ComponentId],
        kept: &mut Vec<ComponentId>,
    ) {
        self.with_list(|world, replaced| {
            // A hook may give the entity another of the `given` components, so each call is followed
            // by a new search. A settled value is left to the call that is adding or removing it.
            while let Some(id) = world.first_unsettled(entity, given) {
                if replaced.len() >= given.len() + MAX_NESTED_HOOKS as usize {
                    world.report_endless_chain(id);
                }
                replaced.push(id);
                world.lifecycle.settled.insert((entity, id));
                if let Some(on_remove) = world.storage.types[id].data.callbacks.on_remove {
                    world.call_hook(on_remove, entity, id);
                }
            }
            kept.clear();
            kept.extend(world.hooked_components(entity).filter(|id| !replaced.contains(id)));
        });
    }

    /// The first of the entity's components `among` these that has a hook and is not `settled`.
    fn first_unsettled(&self, entity: Entity, among: &[ComponentId]) -> Option<ComponentId> {
        self.hooked_components(entity).find(|&id| {
            among.contains(&id)
                && self.has_game_hook(id)
                && !self.lifecycle.settled.contains(&(entity, id))
        })
    }

    /// After a spawn or an insertion: links the entity's relations, calls the `on_add` hooks of all but
    /// the `kept` components, and applies `on_target_despawn` for targets that are dead.
    pub(super) fn follow_write(&mut self, entity: Entity, kept: &[ComponentId]) {
        self.with_list(|world, has| {
            has.extend(world.hooked_components(entity));
            world.nested(|world| {
                let added = has.iter().copied().filter(|id| !kept.contains(id));
                world.lifecycle.settled.extend(added.clone().map(|id| (entity, id)));
                if world.is_dying(entity) {
                    return;
                }
                let any_dangling = world.link_relations(entity, has);
                world.call_add_hooks(entity, added);
                if any_dangling {
                    world.lose_dead_targets(entity, has);
                }
            });
        });
    }

    /// Like `follow_write`, for several new entities. All are linked before any hook runs.
    pub(super) fn follow_spawns(&mut self, entities: impl Iterator<Item = Entity>) {
        let hooked = |entity| (entity, self.hooked_components(entity).collect());
        let all: Vec<(Entity, Vec<_>)> = entities.map(hooked).collect();
        self.nested(|world| {
            for (entity, ids) in &all {
                world.lifecycle.settled.extend(ids.iter().map(|&id| (*entity, id)));
                world.link_relations(*entity, ids);
            }
            for (entity, ids) in &all {
                world.call_add_hooks(*entity, ids.iter().copied());
                world.lose_dead_targets(*entity, ids);
            }
        });
    }

    /// Links the relations among `ids`. Returns whether any of their targets is dead.
    fn link_relations(&mut self, entity: Entity, ids: &[ComponentId]) -> bool {
        let mut any_dangling = false;
        for &id in ids {
            any_dangling |= self.relation(id).is_some_and(|it| (it.sync)(self, entity));
        }
        any_dangling
    }

    /// Calls the `on_add` hooks of components that were marked as settled when they were added.
    fn call_add_hooks(&mut self, entity: Entity, added: impl Iterator<Item = ComponentId>) {
        for id in added {
            // The mark is gone if an earlier hook has removed the component.
            if self.lifecycle.settled.remove(&(entity, id))
                && let Some(on_add) = self.storage.types[id].data.callbacks.on_add
            {
                self.call_hook(on_add, entity, id);
            }
        }
    }

    /// Applies `on_target_despawn` for each of the entity's relations among `ids` whose target is dead.
    fn lose_dead_targets(&mut self, entity: Entity, ids: &[ComponentId]) {
        for &id in ids {
            if self.relation(id).is_some_and(|it| (it.sync)(self, entity)) {
                self.lose_target(entity, id);
            }
        }
    }

    /// Applies the `on_target_despawn` of the relation `id` to one of its sources.
    pub(super) fn lose_target(&mut self, source: Entity, id: ComponentId) {
        if self.relation(id).is_some_and(|relation| relation.despawns) {
            self.despawn_with_hooks(source);
        } else {
            self.remove_components(source, &[id]);
        }
    }

    /// Calls a component's `on_remove` hook, if the entity has it and the hook is still owed.
    pub(super) fn call_remove_hook(&mut self, entity: Entity, id: ComponentId) {
        if let Some(on_remove) = self.storage.types[id].data.callbacks.on_remove
            && self.has(entity, id)
            && self.lifecycle.settled.insert((entity, id))
        {
            self.call_hook(on_remove, entity, id);
        }
    }

    /// Calls the `on_remove` hooks of those of `ids` that the entity has, and unlinks its relations
    /// among them. The caller must then remove those components, if the entity is still alive.
    pub(super) fn before_removal(&mut self, entity: Entity, ids: &[ComponentId]) {
        self.with_list(|world, hooked| {
            hooked.extend(world.storage.types.hooked().iter().filter(|id| ids.contains(id)));
            world.nested(|world| {
                for &id in &*hooked {
                    world.call_remove_hook(entity, id);
                }
                for &id in &*hooked {
                    world.forget_component(entity, id);
                }
            });
        });
    }

    /// Must be called for each hooked component that an entity is about to lose.
    pub(super) fn forget_component(&mut self, entity: Entity, id: ComponentId) {
        if !self.lifecycle.settled.is_empty() {
            self.lifecycle.settled.remove(&(entity, id));
        }
        if let Some(relation) = self.relation(id) {
            (relation.unlink)(self, entity);
        }
    }

    /// Runs `work` as one insertion, removal or despawn that calls no hook.
    pub(super) fn without_hooks(&mut self, work: impl FnOnce(&mut Self)) {
        self.nested(|world| {
            world.lifecycle.nesting.muted = true;
            work(world);
        });
    }

    /// Adds the slot of each known relation's index, so that it can be read and loaded.
    pub(crate) fn add_relation_slots(&mut self) {
        let relations = self.storage.types.known().filter_map(|(data, _)| data.callbacks.relation);
        for relation in relations.collect::<Vec<_>>() {
            (relation.add_slot)(self);
        }
    }
}
