//! Colliders in a bounding volume hierarchy.
//!
//! The shape of the tree depends on its history, and no answer does: each rests on a collider's own bounds.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::Collider;
use super::convert::pose_of;
use super::mistake::{Mistake, Problem};
use super::rapier::geometry::{Aabb, Ray, SharedShape};
use super::rapier::math::{self, Pose};
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace};
use super::rapier::parry::query::RayCast;
use super::shape::Scale;
use super::spec::ColliderSpec;
use crate::ecs::Entity;

/// A collider's spec, and what rapier needs of it.
#[derive(Clone)]
pub(super) struct Placed {
    pub(super) entity: Entity,
    pub(super) spec: ColliderSpec,
    pub(super) shape: SharedShape,
    pub(super) pose: Pose,
    /// Slightly more than the shape takes up, so that rounding hides no hit.
    pub(super) bounds: Aabb,
}

impl Placed {
    const BOUNDS_MARGIN: f32 = 1e-3;

    /// `built` is a shape that has been built for the same collider and scale already.
    pub(super) fn new(
        entity: Entity,
        spec: ColliderSpec,
        built: Option<SharedShape>,
    ) -> Result<Self, Mistake> {
        let mistake = |problem: Problem| problem.in_component::<Collider>(entity);
        let shape = built
            .map_or_else(|| spec.collider.shape(Scale::of(&spec.transform)), Ok)
            .map_err(mistake)?;
        let pose = pose_of(&spec.transform);
        let bounds = shape.compute_aabb(&pose).loosened(Self::BOUNDS_MARGIN);
        if !bounds.volume().is_finite() {
            return Err(mistake(Problem::new(
                "is too large for the numbers that physics works with",
            )));
        }
        Ok(Self { entity, spec, shape, pose, bounds })
    }

    /// The entity of its body, or its own if it has none.
    pub(super) fn body(&self) -> Entity {
        self.spec.owner.map_or(self.entity, |owner| owner.entity)
    }
}

struct Leaf {
    placed: Placed,
    /// What the tree holds for it. For one that moves it is larger, so that most moves leave the tree alone.
    room: Aabb,
}

#[derive(Default)]
pub(super) struct Tree {
    bvh: Bvh,
    /// By the indexes of their entities.
    leaves: FxHashMap<u32, Leaf>,
    /// How many leaves have been added since the tree was last built as a whole.
    added: usize,
}

#[expect(clippy::cast_possible_truncation, reason = "an entity's index has 31 bits")]
fn leaf_id(entity: Entity) -> u32 {
    entity.index() as u32
}

impl Tree {
    pub(super) fn get(&self, entity: Entity) -> Option<&Placed> {
        self.leaves.get(&leaf_id(entity)).map(|leaf| &leaf.placed).filter(|it| it.entity == entity)
    }

    /// Adds, replaces or removes a collider, and returns whether it has added or changed one. After a
    /// mistake the tree does not hold it.
    pub(super) fn set(
        &mut self,
        entity: Entity,
        spec: Option<ColliderSpec>,
    ) -> Result<bool, Mistake> {
        let Some(spec) = spec else {
            self.remove(entity);
            return Ok(false);
        };
        let old = self.get(entity);
        let is_new = old.is_none_or(|old| old.spec != spec);
        let built = old.filter(|old| old.spec.has_same_shape(&spec)).map(|old| old.shape.clone());
        // An equal spec is stored too, since a zero in it may have another sign.
        let placed = Placed::new(entity, spec, built).inspect_err(|_| self.remove(entity))?;
        self.insert(placed);
        Ok(is_new)
    }

    fn insert(&mut self, placed: Placed) {
        let (id, bounds) = (leaf_id(placed.entity), placed.bounds);
        let room = match self.leaves.get_mut(&id) {
            Some(leaf) if leaf.room.contains(&bounds) => return leaf.placed = placed,
            Some(_) => bounds.loosened(bounds.half_extents().min_element()),
            None => {
                self.added += 1;
                bounds
            }
        };
        self.bvh.remove(id);
        self.bvh.insert(room, id);
        self.leaves.insert(id, Leaf { placed, room });
    }

    fn remove(&mut self, entity: Entity) {
        if self.get(entity).is_some() {
            self.leaves.remove(&leaf_id(entity));
            self.bvh.remove(leaf_id(entity));
        }
    }

    /// Builds the tree again if most of it is new, as after a level has been loaded. That makes it faster.
    pub(super) fn balance(&mut self) {
        if 2 * self.added > self.leaves.len() {
            self.added = 0;
            self.bvh.rebuild(&mut BvhWorkspace::default(), BvhBuildStrategy::Binned);
        }
    }

    /// The colliders whose bounds overlap `region`, in no fixed order.
    pub(super) fn overlapping(&self, region: Aabb) -> impl Iterator<Item = &Placed> {
        let ids = self.bvh.leaves(move |node: &BvhNode| node.aabb().intersects(&region));
        ids.map(|id| &self.leaves[&id].placed).filter(move |it| it.bounds.intersects(&region))
    }

    /// The nearest of the hits that `hit` finds, each with its distance. It is asked of the colliders whose
    /// bounds a box meets as its centre follows the ray. A tie goes to the lowest entity.
    pub(super) fn first_along<H: Copy>(
        &self,
        (ray, max_distance): (Ray, f32),
        half_extents: math::Vector,
        hit: impl Fn(&Placed) -> Option<(f32, H)>,
    ) -> Option<(&Placed, f32, H)> {
        let entry = |bounds: Aabb| {
            let widened = Aabb::new(bounds.mins - half_extents, bounds.maxs + half_extents);
            widened.cast_local_ray(&ray, max_distance, true)
        };
        let first: Cell<Option<(&Placed, f32, H)>> = Cell::new(None);
        let try_leaf = |id, _| {
            let placed = &self.leaves[&id].placed;
            // No hit is nearer than its bounds, so none is lost with a branch that is passed over.
            let entered = entry(placed.bounds)?;
            let (distance, found) =
                hit(placed).map(|(distance, found)| (distance.max(entered), found))?;
            if first
                .get()
                .is_none_or(|(best, least, _)| (distance, placed.entity) < (least, best.entity))
            {
                first.set(Some((placed, distance, found)));
            }
            // The search passes over a branch at this very distance, which may hold a tie.
            Some(distance.next_up().max(f32::MIN_POSITIVE))
        };
        self.bvh.find_best(f32::MAX, |node, _| entry(node.aabb()).unwrap_or(f32::MAX), try_leaf);
        first.get()
    }
}
