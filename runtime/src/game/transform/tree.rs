//! From transforms that are relative to a parent to world space.

use std::{iter, mem};

use tickwork_macros::singleton;

use super::compose::Compose;
use super::types::LocalTransform;
use crate::ecs::{Entity, Hierarchy, World, unless_withheld};

impl Hierarchy {
    /// Where an entity is in world space, in the simulation. `local` looks up a transform of any
    /// [`Compose`] type; an ancestor that has none changes nothing.
    ///
    /// The answer is `None` if `local` gives nothing for the entity itself. It is also `None` if an
    /// ancestor has a transform that the query in `local` skips, being disabled or filtered out.
    /// A query with `Option<&Disabled>` reaches disabled ancestors too:
    ///
    /// ```
    /// # use tickwork::{Disabled, prelude::*};
    /// # #[derive(Component)] struct Muzzle;
    /// #[system(group = FixedStep, with = Muzzle)]
    /// fn fire(
    ///     muzzle: Entity,
    ///     tree: &Hierarchy,
    ///     locals: &Query<(&LocalTransform, Option<&Disabled>)>,
    ///     commands: &mut Commands,
    /// ) {
    ///     if let Some(at) = tree.world_transform(muzzle, |entity| Some(locals.get(entity)?.0)) {
    ///         commands.spawn(at);
    ///     }
    /// }
    /// ```
    pub fn world_transform<'a, T: Compose>(
        &self,
        entity: Entity,
        local: impl Fn(Entity) -> Option<&'a T>,
    ) -> Option<T> {
        self.world_transform_of(entity, local)
    }

    /// The same as [`world_transform`](Self::world_transform), under the name that `World` has for it.
    pub fn world_transform_of<'a, T: Compose>(
        &self,
        entity: Entity,
        local: impl Fn(Entity) -> Option<&'a T>,
    ) -> Option<T> {
        let mut composed = local(entity)?.clone();
        for ancestor in self.ancestors(entity) {
            if let Some(outer) = unless_withheld(ancestor, &local).ok()? {
                composed = outer.compose(&composed);
            }
        }
        Some(composed)
    }
}

impl World {
    /// Where an entity is in world space, in the simulation; see [`Hierarchy::world_transform`].
    ///
    /// The answer is `None` if the entity has no `LocalTransform`. For a `Transform2d` or a type of
    /// your own, call [`world_transform_of`](Self::world_transform_of).
    pub fn world_transform(&self, entity: Entity) -> Option<LocalTransform> {
        self.world_transform_of(entity)
    }

    /// [`world_transform`](Self::world_transform) for any type of transform.
    pub fn world_transform_of<T: Compose>(&self, entity: Entity) -> Option<T> {
        self.hierarchy().world_transform_of(entity, |entity| self.get(entity))
    }
}

/// The entities still to visit, each with the one that it is relative to. Kept for its buffer.
#[singleton(transient)]
#[derive(Default)]
struct Frontier(Vec<(Entity, Option<Entity>)>);

/// Calls `visit` for each entity that has a parent or a child, parents first. It is given what
/// `visit` returned for the parent.
pub(super) fn descend(
    world: &mut World,
    mut visit: impl FnMut(&mut World, Entity, Option<Entity>) -> Option<Entity>,
) {
    if world.hierarchy().is_empty() {
        return;
    }
    let Frontier(mut frontier) = mem::take(world.singleton_mut());
    frontier.extend(world.hierarchy().roots().zip(iter::repeat(None)));
    while let Some((entity, outer)) = frontier.pop() {
        let space = visit(world, entity, outer);
        frontier.extend(world.hierarchy().all_children(entity).zip(iter::repeat(space)));
    }
    world.set_singleton(Frontier(frontier));
}

/// Does the work of `propagate` for every linked entity, where rows cannot be skipped.
pub(super) fn compose_drawn<T: Compose>(world: &mut World) {
    descend(world, |world, entity, outer| {
        let Some(own) = world.get::<T::Render>(entity) else { return outer };
        if let Some(outer) = outer.and_then(|outer| world.get::<T::Render>(outer))
            && world.get::<T>(entity).is_some()
            && world.get::<T::Prev>(entity).is_some()
        {
            let drawn = T::of_render(outer).compose(&T::of_render(own));
            *world.get_mut(entity).expect("it was just read") = drawn.to_render();
        }
        Some(entity)
    });
}
