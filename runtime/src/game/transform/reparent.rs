//! Gives an entity another parent without moving it, in the simulation or in the picture.
//!
//! A frame draws between two transforms, the previous and the present. Each is made relative to the
//! new parent as that was at the same moment, so both ends of the drawn path stay where they were.
//! That holds whichever of the tick's systems have moved the entity or its parents by then.

use super::compose::Compose;
use super::passes::NoInterpolation;
use super::systems::drawn_alpha;
use crate::ecs::{DeadEntity, Entity, HierarchyError, World, impl_commands};

/// The two rounds of a change of parent. Every type of transform is checked before any is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rebase {
    Check,
    Apply,
}

impl World {
    /// Like [`set_parent`](Self::set_parent), but the child stays where it is in world space, and
    /// is drawn without a jump. It rewrites each [`Compose`] component of the child.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// let mut world = World::new();
    /// let [ship, cargo] = [10.0, 12.0].map(|x| world.spawn(LocalTransform::from_xyz(x, 0.0, 0.0)));
    /// world.set_parent_in_place(cargo, ship)?;
    /// assert_eq!(world.get::<LocalTransform>(cargo).unwrap().position.x, 2.0);
    /// # Ok::<(), tickwork::HierarchyError>(())
    /// ```
    ///
    /// # Errors
    /// As for `set_parent`, or if the parent has a scale of zero. Nothing changes then.
    pub fn set_parent_in_place(
        &mut self,
        child: Entity,
        parent: Entity,
    ) -> Result<(), HierarchyError> {
        self.check_link(child, parent)?;
        if self.hierarchy().parent(child) != Some(parent) {
            if !self.rebase_all(child, Some(parent), Rebase::Check) {
                return Err(HierarchyError::ZeroScale { child, parent });
            }
            self.rebase_all(child, Some(parent), Rebase::Apply);
        }
        self.set_parent(child, parent)
    }

    /// Like [`remove_parent`](Self::remove_parent), but the entity stays where it is in world
    /// space, and is drawn without a jump.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn remove_parent_in_place(&mut self, child: Entity) -> Result<Option<Entity>, DeadEntity> {
        self.locate(child)?;
        if self.hierarchy().parent(child).is_some() {
            self.rebase_all(child, None, Rebase::Apply);
        }
        self.remove_parent(child)
    }

    fn rebase_all(&mut self, child: Entity, parent: Option<Entity>, step: Rebase) -> bool {
        let mut is_possible = true;
        self.for_each_composed(|it, world| is_possible &= (it.rebase)(world, child, parent, step));
        is_possible
    }
}

/// Which of an entity's transforms is meant.
#[derive(Clone, Copy)]
enum Moment {
    Simulated,
    /// As a frame with this alpha would draw it. `None` is without interpolation.
    Drawn(Option<f32>),
}

/// An entity's transform relative to its parent.
fn own<T: Compose>(world: &World, entity: Entity, moment: Moment) -> Option<T> {
    let present = world.get::<T>(entity)?;
    if let Moment::Drawn(Some(alpha)) = moment
        && let Some(prev) = world.get::<T::Prev>(entity)
        && !(entity.is_display() || world.get::<NoInterpolation>(entity).is_some())
    {
        return Some(T::blend_one(prev, present, alpha));
    }
    Some(present.clone())
}

/// The space that the children of `parent` are in; `None` for world space.
fn space<T: Compose>(world: &World, parent: Option<Entity>, moment: Moment) -> Option<T> {
    let mut space: Option<T> = None;
    for entity in std::iter::successors(parent, |&entity| world.hierarchy().parent(entity)) {
        let own = own::<T>(world, entity, moment);
        // A drawn transform by itself, such as a camera's, is in world space already.
        let is_last = own.is_none() && matches!(moment, Moment::Drawn(_));
        let drawn = world.get::<T::Render>(entity).filter(|_| is_last).map(T::of_render);
        if let Some(outer) = own.as_ref().or(drawn.as_ref()) {
            space = Some(space.map_or_else(|| outer.clone(), |inner| outer.compose(&inner)));
        }
        if drawn.is_some() {
            break;
        }
    }
    space
}

/// Takes a transform from the space of one parent to that of another.
struct Move<T> {
    moment: Moment,
    from: Option<T>,
    to: Option<T>,
}

impl<T: Compose> Move<T> {
    fn new(world: &World, child: Entity, parent: Option<Entity>, moment: Moment) -> Self {
        let from = space(world, world.hierarchy().parent(child), moment);
        Self { moment, from, to: space(world, parent, moment) }
    }

    fn of(&self, world: &World, entity: Entity) -> Option<T> {
        let own = own(world, entity, self.moment)?;
        let in_world = self.from.as_ref().map(|from| from.compose(&own)).unwrap_or(own);
        match &self.to {
            Some(to) => in_world.relative_to(to),
            None => Some(in_world),
        }
    }
}

/// Makes the child's `T` relative to `parent`, before it is linked. Returns whether that can be done.
///
/// A child without a `T` only groups its descendants, so the nearest of those that have one are
/// rewritten instead.
pub(super) fn rebase<T: Compose>(
    world: &mut World,
    child: Entity,
    parent: Option<Entity>,
    step: Rebase,
) -> bool {
    // A display entity has no previous transform to draw from, so it is placed as this frame draws.
    let moment = match child.is_display() {
        true if world.time().in_tick() => Moment::Drawn(None),
        true => Moment::Drawn(drawn_alpha(world)),
        false => Moment::Simulated,
    };
    let present = Move::<T>::new(world, child, parent, moment);
    let previous = (step == Rebase::Apply && !child.is_display())
        .then(|| Move::<T>::new(world, child, parent, Moment::Drawn(Some(0.0))));

    let (mut next, mut waiting) = (Some(child), Vec::new());
    while let Some(entity) = next.take().or_else(|| waiting.pop()) {
        if world.get::<T>(entity).is_none() {
            waiting.extend(world.hierarchy().children(entity));
            continue;
        }
        let Some(new) = present.of(world, entity) else { return false };
        if step == Rebase::Apply {
            // If the parent grew from nothing in this tick, there is no earlier place to keep.
            let start = previous.as_ref().and_then(|previous| previous.of(world, entity));
            if let Some(prev) = world.get_mut::<T::Prev>(entity) {
                *prev = start.as_ref().unwrap_or(&new).to_prev();
            }
            *world.get_mut(entity).expect("it was just read") = new;
        }
    }
    true
}

impl_commands! {
    /// Gives an entity a parent without moving it; see [`World::set_parent_in_place`]. A
    /// link that the world refuses goes to the builder's `on_error`.
    pub fn set_parent_in_place(&mut self, child: Entity, parent: Entity) {
        self.push_link(move |world| world.set_parent_in_place(child, parent));
    }

    /// Detaches an entity without moving it; see [`World::remove_parent_in_place`].
    pub fn remove_parent_in_place(&mut self, child: Entity) {
        self.push(move |world| Ok(world.remove_parent_in_place(child).map(drop)?));
    }
}
