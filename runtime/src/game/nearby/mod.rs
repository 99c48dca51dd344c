//! The index of neighbours that a system takes as [`Nearby`].
//!
//! | File | Holds |
//! |---|---|
//! | `positioned.rs` | The trait of the components that can be indexed |
//! | `param.rs` | The world's list of indexes, and how a system gets one |
//! | `source.rs` | Reads the positions of rows. No other file of the update knows the game's types |
//! | `follower.rs` | Finds the rows that may have changed, with the help of `ancestors.rs` and `sparse.rs` |
//! | `layers.rs` | A copy of the positions, divided into those that move and those that are still |
//! | `space/` | The grids that hold both layers, and the searches |
//!
//! How the entities are divided into layers and cells depends on history. No answer does: each is
//! defined by exact comparisons of distances and by the order of entities. So the index is in no
//! snapshot or checksum, and its layout can change without making a recording differ.

pub(crate) mod ancestors;
mod follower;
mod layers;
mod param;
mod positioned;
mod source;
mod space;
mod sparse;

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

pub use positioned::{Point, Positioned};

use self::follower::Follower;
use self::layers::Layers;
use self::space::{Hits, Points};
use crate::ecs::Entity;

/// The entities near a point, as a system's parameter.
///
/// It holds the entities that a `Query<&T, F>` would, each at its position in world space. `T` is
/// `Transform2d`, `LocalTransform`, or a [`Positioned`] component of your own. There is no cell size
/// to choose and nothing to rebuild.
///
/// ```
/// # use tickwork::prelude::*;
/// # #[derive(Component)] struct Red;
/// # #[derive(Component)] struct Blue;
/// #[derive(Component)]
/// struct Aim(Option<Entity>);
///
/// #[system(group = FixedStep, with = Red)]
/// fn look(aim: &mut Aim, at: &Transform2d, foes: &Nearby<Transform2d, With<Blue>>) {
///     aim.0 = foes.nearest(at.position, 8.0).map(|(entity, _position)| entity);
/// }
///
/// let mut world = World::new();
/// let archer = world.spawn((Red, Aim(None), Transform2d::IDENTITY));
/// let [_far, near] = [7.0, 3.0].map(|x| world.spawn((Blue, Transform2d::from_xy(x, 0.0))));
/// world.run::<look>();
/// assert_eq!(world.get::<Aim>(archer).unwrap().0, Some(near));
/// ```
///
/// It shows the world as it was when the system began, so that system may also write `T`.
///
/// An entity is within a radius if `position.distance_squared(centre) <= radius * radius`. One whose
/// position is not finite is never found. Nothing is found around such a centre, or within a radius
/// that is negative or NaN. The radius may be infinite.
pub struct Nearby<T, F = ()> {
    follower: Follower,
    layers: Layers,
    of: PhantomData<fn() -> (T, F)>,
}

impl<T: Positioned, F> Nearby<T, F> {
    /// Each entity within `radius` of `centre`, with its position, from the lowest [`Entity`] to the
    /// highest. The entity that asks is among them, if it passes the filter.
    #[inline]
    pub fn within(&self, centre: T::Point, radius: f32) -> Within<'_, T::Point> {
        let space = self.layers.space();
        let hits = space.within(centre.to_vec3(), radius);
        Within { points: space.points(), hits, given: 0, of: PhantomData }
    }

    /// The entity that is nearest to `centre`, with its position, if any is within `radius`. A tie
    /// goes to the lowest [`Entity`].
    #[inline]
    pub fn nearest(&self, centre: T::Point, radius: f32) -> Option<(Entity, T::Point)> {
        let space = self.layers.space();
        space.nearest(centre.to_vec3(), radius).map(|slot| found(space.points(), slot))
    }

    /// Like [`nearest`](Self::nearest), among the entities that `accept` returns `true` for.
    ///
    /// Which entities `accept` is asked about, and in what order, can differ from one run of the game to
    /// the next. Only the answer is deterministic.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// # #[derive(Component)] struct Friend(Option<Entity>);
    /// #[system(group = FixedStep)]
    /// fn greet(own: Entity, at: &Transform2d, friend: &mut Friend, all: &Nearby<Transform2d>) {
    ///     let other = all.nearest_where(at.position, f32::INFINITY, |entity| entity != own);
    ///     friend.0 = other.map(|(entity, _)| entity);
    /// }
    /// ```
    #[inline]
    pub fn nearest_where(
        &self,
        centre: T::Point,
        radius: f32,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<(Entity, T::Point)> {
        let space = self.layers.space();
        space
            .nearest_where(centre.to_vec3(), radius, accept)
            .map(|slot| found(space.points(), slot))
    }
}

#[inline]
fn found<P: Point>(points: &Points, slot: u32) -> (Entity, P) {
    (points.entity(slot), P::from_axes(|axis| points.coordinate(slot, axis)))
}

impl<T, F> fmt::Debug for Nearby<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Nearby").finish_non_exhaustive()
    }
}

/// The entities that [`Nearby::within`] has found, each with its position.
#[must_use = "it is an iterator, and does nothing by itself"]
pub struct Within<'a, P> {
    points: &'a Points,
    hits: Hits,
    given: usize,
    of: PhantomData<P>,
}

impl<P: Point> Iterator for Within<'_, P> {
    type Item = (Entity, P);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let slot = *self.hits.slots().get(self.given)?;
        self.given += 1;
        Some(found(self.points, slot))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.hits.slots().len() - self.given;
        (left, Some(left))
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }
}

impl<P: Point> ExactSizeIterator for Within<'_, P> {}

impl<P: Point> FusedIterator for Within<'_, P> {}

impl<P: Point> fmt::Debug for Within<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Within").field("len", &self.len()).finish_non_exhaustive()
    }
}
