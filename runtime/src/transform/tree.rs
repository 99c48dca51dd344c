//! From transforms that are relative to a parent to world space.

use std::{iter, mem};

use tickwork_macros::singleton;

use super::{LocalTransform, PrevTransform, RenderTransform};
use crate::entity::Entity;
use crate::world::{Hierarchy, World};

impl Hierarchy {
    /// Where an entity is in world space, in the simulation. `local` looks up a `LocalTransform`;
    /// an ancestor that has none changes nothing. `None` if the entity itself has none.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// # #[derive(Component)] struct Muzzle;
    /// #[system(group = FixedStep, with = Muzzle)]
    /// fn fire(muzzle: Entity, tree: &Hierarchy, locals: &Query<&LocalTransform>, commands: &mut Commands) {
    ///     if let Some(at) = tree.world_transform(muzzle, |entity| locals.get(entity)) {
    ///         commands.spawn(at);
    ///     }
    /// }
    /// ```
    pub fn world_transform<'a>(
        &self,
        entity: Entity,
        local: impl Fn(Entity) -> Option<&'a LocalTransform>,
    ) -> Option<LocalTransform> {
        let own = *local(entity)?;
        Some(
            self.ancestors(entity)
                .filter_map(local)
                .fold(own, |inner, parent| parent.compose(&inner)),
        )
    }
}

impl World {
    /// Where an entity is in world space, in the simulation; see [`Hierarchy::world_transform`].
    pub fn world_transform(&self, entity: Entity) -> Option<LocalTransform> {
        self.hierarchy().world_transform(entity, |entity| self.get(entity))
    }
}

/// The entities still to visit, each with the space that it is relative to. Kept for its buffer.
#[singleton(transient)]
#[derive(Default)]
struct Frontier(Vec<(Entity, Option<RenderTransform>)>);

/// Calls `visit` for each entity that has a parent or a child, parents first. It is given what
/// `visit` returned for the parent.
pub(super) fn descend(
    world: &mut World,
    mut visit: impl FnMut(&mut World, Entity, Option<RenderTransform>) -> Option<RenderTransform>,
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
pub(super) fn compose_drawn(world: &mut World) {
    descend(world, |world, entity, outer| {
        let interpolated = world.get::<LocalTransform>(entity).is_some()
            && world.get::<PrevTransform>(entity).is_some();
        let Some(drawn) = world.get_mut::<RenderTransform>(entity) else { return outer };
        if let (Some(outer), true) = (outer, interpolated) {
            *drawn = outer.compose(drawn);
        }
        Some(*drawn)
    });
}
