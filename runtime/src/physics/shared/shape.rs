//! The shapes that both dimensions have, and how a [`Collider`] becomes one of rapier's.

use super::Collider;
use super::convert::to_rapier;
use super::dimension::{Transform, Vector};
use super::mistake::{Problem, finite_vector, not_negative};
use super::rapier::geometry::{Cuboid, SharedShape};
use super::rapier::math;

impl Collider {
    /// A ball around the entity's position.
    pub const fn ball(radius: f32) -> Self {
        Self::Ball { radius }
    }

    /// An upright capsule. Its whole height is `2.0 * (half_height + radius)`.
    pub const fn capsule(half_height: f32, radius: f32) -> Self {
        Self::Capsule { half_height, radius }
    }

    /// The smallest convex shape around the points.
    pub fn convex_hull(points: impl IntoIterator<Item = Vector>) -> Self {
        Self::ConvexHull { points: points.into_iter().collect() }
    }
}

/// A transform's scale along each axis. Its methods check a shape's sizes, and apply it to them.
///
/// Equal colliders must give shapes with the same bits, so no `-0.0` comes out of it.
#[derive(Clone, Copy, PartialEq)]
pub(in super::super) struct Scale(pub(super) Vector);

impl Scale {
    pub(super) fn of(transform: &Transform) -> Self {
        Self(Vector::ONE * transform.scale)
    }

    pub(super) fn is_flat(self) -> bool {
        self.0.abs().min_element() == 0.0
    }

    pub(in super::super) fn ball(self, radius: f32) -> Result<SharedShape, Problem> {
        Ok(SharedShape::ball(size("radius", radius, self.0.abs().max_element())?))
    }

    pub(in super::super) fn cuboid(self, half_extents: Vector) -> Result<SharedShape, Problem> {
        half_extents
            .to_array()
            .into_iter()
            .try_for_each(|half| not_negative("half extent", half))?;
        Ok(SharedShape::new(Cuboid::new(to_rapier((half_extents * self.0).abs()))))
    }

    pub(in super::super) fn capsule(
        self,
        half_height: f32,
        radius: f32,
    ) -> Result<SharedShape, Problem> {
        self.upright(half_height, radius, SharedShape::capsule_y)
    }

    /// A shape that is round about the y axis.
    pub(in super::super) fn upright(
        self,
        half_height: f32,
        radius: f32,
        shape: fn(f32, f32) -> SharedShape,
    ) -> Result<SharedShape, Problem> {
        Ok(shape(size("half height", half_height, self.0.y)?, size("radius", radius, self.0.x)?))
    }

    pub(in super::super) fn points(self, points: &[Vector]) -> Result<Vec<math::Vector>, Problem> {
        let scaled = |&point: &Vector| {
            finite_vector("point", point).map(|()| to_rapier(point * self.0 + Vector::ZERO))
        };
        points.iter().map(scaled).collect()
    }
}

fn size(field: &str, size: f32, scale: f32) -> Result<f32, Problem> {
    not_negative(field, size).map(|()| (size * scale).abs())
}

pub(in super::super) fn convex_hull(points: &[math::Vector]) -> Result<SharedShape, Problem> {
    // rapier panics on some flat hulls, and gives others no mass.
    let hull = enclose_space(points).then(|| SharedShape::convex_hull(points)).flatten();
    hull.ok_or_else(|| {
        Problem::new("has points that enclose no space; give it some that are further apart")
    })
}

/// Whether the points spread along every axis. Each round takes the direction of the furthest out of all.
fn enclose_space(points: &[math::Vector]) -> bool {
    /// The least spread that counts, as a share of the greatest.
    const THINNEST: f32 = 1e-4;

    let mut offsets: Vec<_> = points.iter().map(|&point| point - points[0]).collect();
    let mut greatest = 0.0_f32;
    (0..math::DIM).all(|_| {
        let furthest = offsets.iter().copied().max_by(|a, b| a.length().total_cmp(&b.length()));
        let (direction, spread) = furthest.unwrap_or_default().normalize_and_length();
        for offset in &mut offsets {
            *offset = offset.reject_from_normalized(direction);
        }
        greatest = greatest.max(spread);
        spread > THINNEST * greatest.max(1.0)
    })
}
