//! The shapes of three dimensions.

use serde::{Deserialize, Serialize};
use tickwork_macros::Component;

use super::dimension::{Transform, Vector};
use super::rapier::geometry::{SharedShape, TriMeshFlags};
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
    /// A sphere.
    Ball { radius: f32 },
    /// A box that reaches this far from its centre along each axis.
    Cuboid { half_extents: Vector },
    /// The points within `radius` of an upright line that reaches `half_height` above and below the centre.
    Capsule { half_height: f32, radius: f32 },
    /// An upright cylinder.
    Cylinder { half_height: f32, radius: f32 },
    /// A cone that points upwards.
    Cone { half_height: f32, radius: f32 },
    /// The smallest convex solid around the points.
    ConvexHull { points: SharedList<Vector> },
    /// Triangles, each by the indexes of three points, for terrain. It has no inside.
    Mesh { points: SharedList<Vector>, triangles: SharedList<[u32; 3]> },
}

impl Collider {
    /// A box, by half of its size along each axis.
    pub const fn cuboid(half_x: f32, half_y: f32, half_z: f32) -> Self {
        Self::Cuboid { half_extents: Vector::new(half_x, half_y, half_z) }
    }

    /// An upright cylinder.
    pub const fn cylinder(half_height: f32, radius: f32) -> Self {
        Self::Cylinder { half_height, radius }
    }

    /// A cone that points upwards.
    pub const fn cone(half_height: f32, radius: f32) -> Self {
        Self::Cone { half_height, radius }
    }

    /// Triangles, each by the indexes of three points.
    pub fn mesh(
        points: impl IntoIterator<Item = Vector>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        Self::Mesh {
            points: points.into_iter().collect(),
            triangles: triangles.into_iter().collect(),
        }
    }

    pub(super) fn shape(&self, scale: Scale) -> Result<SharedShape, Problem> {
        match *self {
            Self::Ball { radius } => scale.ball(radius),
            Self::Cuboid { half_extents } => scale.cuboid(half_extents),
            Self::Capsule { half_height, radius } => scale.capsule(half_height, radius),
            Self::Cylinder { half_height, radius } => {
                scale.upright(half_height, radius, SharedShape::cylinder)
            }
            Self::Cone { half_height, radius } => {
                scale.upright(half_height, radius, SharedShape::cone)
            }
            Self::ConvexHull { ref points } => convex_hull(&scale.points(points)?),
            Self::Mesh { ref points, ref triangles } => {
                let count = points.len();
                if let Some(index) = triangles.iter().flatten().find(|&&it| it as usize >= count) {
                    return Err(Problem::new(format!("names point {index}, but has only {count}")));
                }
                // Without this flag a body that slides over a flat mesh catches on its edges.
                let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
                SharedShape::trimesh_with_flags(scale.points(points)?, triangles.to_vec(), flags)
                    .map_err(|_| Problem::new("has no triangle"))
            }
        }
    }
}
