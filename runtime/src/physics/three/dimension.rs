//! What the shared code needs to know of three dimensions.

use glam::{BVec3, Quat, Vec3};

use super::rapier::dynamics::LockedAxes;
use super::rapier::math;
use super::shared::controller::{Bump, Slide};

/// The component that says where a body or a collider is.
pub type Transform = crate::game::transform::LocalTransform;
/// A point or a direction.
pub type Vector = Vec3;
/// A rotation.
pub type Rotation = Quat;
/// An angular velocity, torque or impulse: its axis times its size.
pub type Angular = Vec3;
/// A choice among the axes that a body can move along.
pub type Axes = BVec3;
/// A choice among the axes that a body can turn about.
pub type AngularAxes = BVec3;

pub(super) const EVERY_ANGULAR_AXIS: AngularAxes = BVec3::TRUE;

pub(super) fn magnitude(angular: Angular) -> f32 {
    angular.length()
}

pub(super) fn cross(offset: Vector, force: Vector) -> Angular {
    offset.cross(force)
}

/// The velocity that a spin gives a point at this offset from its centre.
pub(super) fn tangential(angular: Angular, offset: Vector) -> Vector {
    angular.cross(offset)
}

pub(super) fn slide(slide: &Slide) -> (math::Vector, Vec<Bump>) {
    slide.run()
}

pub(super) fn is_rotation(rotation: Rotation) -> bool {
    rotation.length_squared().is_normal()
}

pub(super) fn angular_to_rapier(angular: Angular) -> math::AngVector {
    angular.to_array().into()
}

pub(super) fn angular_from_rapier(angular: math::AngVector) -> Angular {
    angular.to_array().into()
}

pub(super) fn rotation_to_rapier(rotation: Rotation) -> math::Rotation {
    math::Rotation::from_array(rotation.normalize().to_array())
}

pub(super) fn rotation_from_rapier(rotation: math::Rotation) -> Rotation {
    Quat::from_array(rotation.to_array())
}

pub(super) fn rotation_numbers(rotation: math::Rotation) -> [f32; 4] {
    rotation.to_array()
}

pub(super) fn locked_axes(position: Axes, rotation: AngularAxes) -> [(LockedAxes, bool); 6] {
    [
        (LockedAxes::TRANSLATION_LOCKED_X, position.x),
        (LockedAxes::TRANSLATION_LOCKED_Y, position.y),
        (LockedAxes::TRANSLATION_LOCKED_Z, position.z),
        (LockedAxes::ROTATION_LOCKED_X, rotation.x),
        (LockedAxes::ROTATION_LOCKED_Y, rotation.y),
        (LockedAxes::ROTATION_LOCKED_Z, rotation.z),
    ]
}
