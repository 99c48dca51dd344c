//! The shapes of two dimensions.

use serde::{Deserialize, Serialize};
use tickwork_macros::Component;

use super::dimension::{Transform, Vector};
use super::rapier::geometry::SharedShape;
use super::shared::{Problem, Scale, SharedList, convex_hull};

/// A shape that bodies collide with, in its entity's own space. The entity's scale applies to it.
///
/// It belongs to the [`Body`](super::Body) of its entity, or else to that of the nearest ancestor that has
/// one. Without any it is fixed.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(requires = Transform, __name = saved_name!(Collider))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Collider {
    /// A circle. Of an uneven scale it takes the larger.
    Ball { radius: f32 },
    /// A rectangle that reaches this far from its centre along each axis.
    Cuboid { half_extents: Vector },
    /// The points within `radius` of an upright line that reaches `half_height` above and below the centre.
    Capsule { half_height: f32, radius: f32 },
    /// The smallest convex polygon around the points.
    ConvexHull { points: SharedList<Vector> },
    /// Lines from each point to the next, for terrain. It has no inside.
    Polyline { points: SharedList<Vector> },
}

impl Collider {
    /// A rectangle, by half of its width and of its height.
    pub const fn cuboid(half_x: f32, half_y: f32) -> Self {
        Self::Cuboid { half_extents: Vector::new(half_x, half_y) }
    }

    /// Lines from each point to the next.
    pub fn polyline(points: impl IntoIterator<Item = Vector>) -> Self {
        Self::Polyline { points: points.into_iter().collect() }
    }

    pub(super) fn shape(&self, scale: Scale) -> Result<SharedShape, Problem> {
        match self {
            Self::Ball { radius } => scale.ball(*radius),
            Self::Cuboid { half_extents } => scale.cuboid(*half_extents),
            Self::Capsule { half_height, radius } => scale.capsule(*half_height, *radius),
            Self::ConvexHull { points } => convex_hull(&scale.points(points)?),
            Self::Polyline { points } if points.len() < 2 => {
                Err(Problem::new("has fewer than two points"))
            }
            Self::Polyline { points } => Ok(SharedShape::polyline(scale.points(points)?, None)),
        }
    }
}
