//! Ray casts and their relatives.

mod character;
mod platform;
mod surroundings;
mod walk;

use std::fmt;

pub use character::Character;
use rustc_hash::FxHashMap;
pub use walk::Movement;

use self::platform::Platform;
use super::convert::{from_rapier, pose_of, to_rapier};
use super::dimension::{Transform, Vector};
use super::follower::Follower;
use super::mistake::Checked;
use super::rapier::geometry::{Aabb, Ray, SharedShape};
use super::rapier::math::{self, Pose};
use super::rapier::parry::query::{self, ShapeCastOptions};
use super::shape::Scale;
use super::spec::ColliderSpec;
use super::tree::{Placed, Tree};
use super::{
    Body, Collider, Layers, Material, Solver, Velocity, controller, convert, dimension, mistake,
    rapier, tree,
};
use crate::ecs::{Access, AccessMode, Data, Entity, Hierarchy, World};
use crate::game::index::{Index, index_param};

/// Every collider in the world, for a system to cast rays and shapes at. Take it by `&`, in any phase.
///
/// It shows the components as they were when the system began, so the system may also write them. A tie
/// goes to the lowest `Entity`. A position or a direction that is not finite hits nothing, and neither
/// does a direction of zero.
pub struct Colliders {
    follower: Follower,
    tree: Tree,
    /// By the entities of their bodies.
    platforms: FxHashMap<Entity, Platform>,
    /// The length of a tick.
    delta: f32,
}

/// Where a ray or a shape has met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The entity of that collider.
    pub collider: Entity,
    /// The entity that has its [`Body`], or the collider's own if there is none.
    pub body: Entity,
    /// How far the ray or the shape had gone. It is zero for one that begins inside the collider.
    pub distance: f32,
    /// On the collider, in world space.
    pub point: Vector,
    /// The direction out of the collider at that point.
    pub normal: Vector,
}

/// Which colliders count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HitFilter {
    layers: u32,
    sensors: bool,
    except: Option<Entity>,
}

impl HitFilter {
    /// All but the sensors.
    pub const SOLID: Self = Self { layers: u32::MAX, sensors: false, except: None };
    /// The sensors too.
    pub const ALL: Self = Self { sensors: true, ..Self::SOLID };

    /// Of those, only the ones on any of these [`Layers`].
    #[must_use]
    pub const fn on_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Those, without an entity's collider and the colliders of its body: usually the asker's own.
    #[must_use]
    pub const fn except(self, entity: Entity) -> Self {
        Self { except: Some(entity), ..self }
    }

    fn admits(self, placed: &Placed) -> bool {
        placed.spec.layers.member_of & self.layers != 0
            && (self.sensors || !placed.spec.is_sensor)
            && self.except.is_none_or(|entity| entity != placed.entity && entity != placed.body())
    }
}

impl Colliders {
    /// Lends a world's colliders outside a system, as to pick with the mouse or in a test.
    pub fn with<R>(world: &mut World, ask: impl FnOnce(&Self) -> R) -> R {
        world.with_index(|colliders: &mut Self, _| ask(colliders))
    }

    /// The first collider along a ray. `direction` need not be normalized.
    pub fn cast_ray(
        &self,
        origin: Vector,
        direction: Vector,
        max_distance: f32,
        filter: HitFilter,
    ) -> Option<Hit> {
        let (ray, max_distance) = path(to_rapier(origin), direction, max_distance)?;
        let hit = |placed: &Placed| {
            let placed = Some(placed).filter(|it| filter.admits(it))?;
            let found =
                placed.shape.cast_ray_and_get_normal(&placed.pose, &ray, max_distance, true)?;
            Some((found.time_of_impact, found.normal))
        };
        let (placed, distance, normal) =
            self.tree.first_along((ray, max_distance), math::Vector::ZERO, hit)?;
        Some(Hit::new(placed, distance, ray.point_at(distance), normal))
    }

    /// The first collider that a shape meets as it moves from `start`, which is in world space.
    ///
    /// # Panics
    /// If the shape has a size that is negative or NaN.
    #[track_caller]
    pub fn cast_shape(
        &self,
        collider: &Collider,
        start: Transform,
        direction: Vector,
        max_distance: f32,
        filter: HitFilter,
    ) -> Option<Hit> {
        let (shape, pose, bounds) = place(collider, &start)?;
        let (ray, max_distance) = path(bounds.center(), direction, max_distance)?;
        let options = ShapeCastOptions::with_max_time_of_impact(max_distance);
        let hit = |placed: &Placed| {
            let it = Some(placed).filter(|it| filter.admits(it))?;
            let cast = query::cast_shapes(
                &it.pose,
                math::Vector::ZERO,
                &*it.shape,
                &pose,
                ray.dir,
                &*shape,
                options,
            );
            cast.ok().flatten().map(|found| (found.time_of_impact, found))
        };
        let (placed, distance, found) =
            self.tree.first_along((ray, max_distance), bounds.half_extents(), hit)?;
        Some(Hit::new(
            placed,
            distance,
            placed.pose * found.witness1,
            placed.pose.rotation * found.normal1,
        ))
    }

    /// The entities of the colliders that overlap a shape, in order. `at` is in world space.
    ///
    /// # Panics
    /// If the shape has a size that is negative or NaN.
    #[track_caller]
    pub fn overlapping(
        &self,
        collider: &Collider,
        at: Transform,
        filter: HitFilter,
    ) -> Vec<Entity> {
        let Some((shape, pose, bounds)) = place(collider, &at) else { return Vec::new() };
        let overlaps = |it: &Placed| {
            query::intersection_test(&it.pose, &*it.shape, &pose, &*shape)
                .is_ok_and(|it| it.intersecting)
        };
        self.select(bounds, |it| filter.admits(it) && overlaps(it))
            .iter()
            .map(|it| it.entity)
            .collect()
    }

    /// The entities of the colliders that a point is inside, in order.
    pub fn at_point(&self, point: Vector, filter: HitFilter) -> Vec<Entity> {
        let point = to_rapier(point);
        let holds = |it: &Placed| filter.admits(it) && it.shape.contains_point(&it.pose, point);
        self.select(Aabb::new(point, point), holds).iter().map(|it| it.entity).collect()
    }

    /// Some of the colliders whose bounds overlap `region`, in order.
    fn select(&self, region: Aabb, keep: impl Fn(&Placed) -> bool) -> Vec<&Placed> {
        let mut found: Vec<_> = self.tree.overlapping(region).filter(|it| keep(it)).collect();
        found.sort_unstable_by_key(|it| it.entity);
        found
    }
}

impl Hit {
    fn new(placed: &Placed, distance: f32, point: math::Vector, normal: math::Vector) -> Self {
        let (point, normal) = (from_rapier(point), from_rapier(normal));
        Self { collider: placed.entity, body: placed.body(), distance, point, normal }
    }
}

/// A ray with a direction of length 1, and a finite length for it.
fn path(origin: math::Vector, direction: Vector, max_distance: f32) -> Option<(Ray, f32)> {
    let ray = Ray::new(origin, to_rapier(direction.try_normalize()?));
    (origin.is_finite() && max_distance >= 0.0).then_some((ray, max_distance.min(f32::MAX / 2.0)))
}

#[track_caller]
fn place(collider: &Collider, at: &Transform) -> Option<(SharedShape, Pose, Aabb)> {
    at.check().ok().filter(|()| !Scale::of(at).is_flat())?;
    let shape = match collider.shape(Scale::of(at)) {
        Ok(shape) => shape,
        Err(problem) => panic!("the `Collider` that was given to `Colliders` {problem}"),
    };
    let bounds = shape.compute_aabb(&pose_of(at));
    Some((shape, pose_of(at), bounds))
}

impl Index for Colliders {
    const HOLDS_DISPLAY_ENTITIES: bool = false;

    fn empty() -> Self {
        Self {
            follower: Follower::default(),
            tree: Tree::default(),
            platforms: FxHashMap::default(),
            delta: 0.0,
        }
    }

    /// It leaves out whatever has a mistake, which the step reports.
    fn update(&mut self, world: &World) {
        self.delta = world.time().fixed_delta();
        for entity in self.follower.changed(world) {
            _ = self.tree.set(entity, ColliderSpec::read(world, entity).ok().flatten());
            match Platform::read(world, entity) {
                Some(platform) => self.platforms.insert(entity, platform),
                None => self.platforms.remove(&entity),
            };
        }
        self.tree.balance();
        let solver = world.get_singleton();
        self.platforms.iter_mut().for_each(|(&entity, it)| it.read_last_step(solver, entity));
    }
}

const fn read<T: Data>() -> Access {
    Access::one(T::DESCRIPTOR.info, AccessMode::ReadIfPresent)
}

index_param!([] Colliders: Access::All(&[
    Access::one(Hierarchy::DESCRIPTOR.info, AccessMode::Read),
    Access::one(Solver::DESCRIPTOR.info, AccessMode::Read),
    read::<Transform>(),
    read::<Collider>(),
    read::<Body>(),
    read::<Velocity>(),
    read::<Material>(),
    read::<Layers>(),
]));

impl fmt::Debug for Colliders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Colliders").finish_non_exhaustive()
    }
}
