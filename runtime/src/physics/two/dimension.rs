//! What the shared code needs to know of two dimensions.

use glam::{BVec2, Vec2};

pub(super) use super::mirror::slide;
use super::rapier::dynamics::LockedAxes;
use super::rapier::math;

/// The component that says where a body or a collider is.
pub type Transform = crate::game::transform::Transform2d;
/// A point or a direction.
pub type Vector = Vec2;
/// A rotation, in radians from x towards y.
pub type Rotation = f32;
/// An angular velocity, torque or impulse. A positive one turns from x towards y.
pub type Angular = f32;
/// A choice among the axes that a body can move along.
pub type Axes = BVec2;
/// A choice among the axes that a body can turn about, of which there is one.
pub type AngularAxes = bool;

pub(super) const EVERY_ANGULAR_AXIS: AngularAxes = true;

pub(super) fn magnitude(angular: Angular) -> f32 {
    angular.abs()
}

pub(super) fn cross(offset: Vector, force: Vector) -> Angular {
    offset.perp_dot(force)
}

/// The velocity that a spin gives a point at this offset from its centre.
pub(super) fn tangential(angular: Angular, offset: Vector) -> Vector {
    angular * offset.perp()
}

pub(super) fn is_rotation(rotation: Rotation) -> bool {
    rotation.is_finite()
}

pub(super) fn angular_to_rapier(angular: Angular) -> math::AngVector {
    angular
}

pub(super) fn angular_from_rapier(angular: math::AngVector) -> Angular {
    angular
}

pub(super) fn rotation_to_rapier(rotation: Rotation) -> math::Rotation {
    math::Rotation::new(rotation)
}

pub(super) fn rotation_from_rapier(rotation: math::Rotation) -> Rotation {
    libm::atan2f(rotation.im, rotation.re)
}

pub(super) fn rotation_numbers(rotation: math::Rotation) -> [f32; 2] {
    [rotation.re, rotation.im]
}

pub(super) fn locked_axes(position: Axes, rotation: AngularAxes) -> [(LockedAxes, bool); 3] {
    [
        (LockedAxes::TRANSLATION_LOCKED_X, position.x),
        (LockedAxes::TRANSLATION_LOCKED_Y, position.y),
        (LockedAxes::ROTATION_LOCKED, rotation),
    ]
}
