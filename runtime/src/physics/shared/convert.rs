//! Between tickwork's values and rapier's, which are of another version of glam.

use super::dimension::{Transform, Vector, rotation_from_rapier, rotation_to_rapier};
use super::rapier::math::{self, Pose};

pub(super) fn to_rapier(vector: Vector) -> math::Vector {
    vector.to_array().into()
}

pub(super) fn from_rapier(vector: math::Vector) -> Vector {
    vector.to_array().into()
}

/// A transform without its scale.
pub(super) fn pose_of(transform: &Transform) -> Pose {
    Pose::from_parts(to_rapier(transform.position), rotation_to_rapier(transform.rotation))
}

/// `transform` with the position and the rotation of `pose`.
pub(super) fn with_pose(mut transform: Transform, pose: &Pose) -> Transform {
    transform.position = from_rapier(pose.translation);
    transform.rotation = rotation_from_rapier(pose.rotation);
    transform
}
