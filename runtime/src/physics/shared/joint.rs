//! The component that joins two bodies, and how it becomes one of rapier's joints.

use serde::{Deserialize, Serialize};
use tickwork_macros::{Checksum, Component};

use super::convert::to_rapier;
use super::dimension::{self, Rotation, Transform, Vector};
use super::mistake::{Checked, Problem, finite, finite_vector, not_negative, positive};
use super::rapier::dynamics::{GenericJoint, JointAxesMask, JointAxis, RopeJoint, SpringJoint};
use super::rapier::math::Pose;
use crate::ecs::Entity;

/// Joins a body to another. For several joints on one body, put each on a child of it.
///
/// It does nothing while the other body is dead or disabled. Remove it to break the joint.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(Joint))]
#[serde(default)]
#[non_exhaustive]
pub struct Joint {
    /// How the two can still move.
    pub kind: JointKind,
    /// An entity that has a [`Body`](super::Body). `None` stands for the nearest one above this body in
    /// the hierarchy, which a prefab or a clone can name.
    pub other: Option<Entity>,
    /// Where it holds this body, in that body's own space.
    pub anchor: Vector,
    /// Where it holds the other, in the other's own space.
    pub other_anchor: Vector,
    /// How this body is turned, as the other sees it, when the joint is at its zero.
    pub rest_rotation: Rotation,
    /// What a prismatic joint slides along, and a revolute one turns about in 3D. It is in this body's own
    /// space, and x by default.
    pub axis: Vector,
    /// The least and the greatest angle of a revolute joint, or distance of a prismatic one.
    pub limits: Option<(f32, f32)>,
    /// What drives a revolute or a prismatic joint.
    pub motor: Option<Motor>,
    /// Whether the two bodies still collide with each other. By default they do not.
    pub collides: bool,
}

/// How a [`Joint`] lets its bodies move.
#[derive(Checksum, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum JointKind {
    /// Not at all.
    Fixed,
    /// They turn about one axis, as on a hinge.
    Revolute,
    /// They slide along one axis.
    Prismatic,
    /// They turn freely about the anchors. In 2D that is a revolute joint.
    Spherical,
    /// The anchors stay within `length` of each other.
    Rope { length: f32 },
    /// A spring between the anchors. Its force is `stiffness` times the distance from `rest_length`, and
    /// `damping` times the speed.
    Spring { rest_length: f32, stiffness: f32, damping: f32 },
}

/// What drives a [`Joint`]. Its target is in radians for a revolute joint.
#[derive(Checksum, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Motor {
    /// Keeps the speed `target`, with no more force or torque than `max_force`.
    Velocity { target: f32, max_force: f32 },
    /// Goes to `target` as on a spring. `stiffness` and `damping` give an acceleration, whatever the mass.
    Position { target: f32, stiffness: f32, damping: f32 },
}

impl Joint {
    /// A joint between the positions of this body and of the one above it in the hierarchy.
    pub const fn new(kind: JointKind) -> Self {
        Self {
            kind,
            other: None,
            anchor: Vector::ZERO,
            other_anchor: Vector::ZERO,
            rest_rotation: Transform::IDENTITY.rotation,
            axis: Vector::X,
            limits: None,
            motor: None,
            collides: false,
        }
    }

    /// The same, to the body of another entity.
    #[must_use]
    pub const fn to(self, other: Entity) -> Self {
        Self { other: Some(other), ..self }
    }

    /// The same, holding each body at a point in its own space.
    #[must_use]
    pub const fn with_anchors(self, anchor: Vector, other_anchor: Vector) -> Self {
        Self { anchor, other_anchor, ..self }
    }

    /// The same, with another [`rest_rotation`](Self::rest_rotation).
    #[must_use]
    pub const fn with_rest_rotation(self, rest_rotation: Rotation) -> Self {
        Self { rest_rotation, ..self }
    }

    /// The same, with another [`axis`](Self::axis).
    #[must_use]
    pub const fn with_axis(self, axis: Vector) -> Self {
        Self { axis, ..self }
    }

    /// The same, with [`limits`](Self::limits).
    #[must_use]
    pub const fn with_limits(self, least: f32, greatest: f32) -> Self {
        Self { limits: Some((least, greatest)), ..self }
    }

    /// The same, with a motor.
    #[must_use]
    pub const fn with_motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// The same, with bodies that still collide with each other.
    #[must_use]
    pub const fn colliding(self) -> Self {
        Self { collides: true, ..self }
    }

    /// rapier's first body is the other one, so that angles and distances are this body's.
    pub(super) fn to_rapier(self) -> GenericJoint {
        let mut joint = match self.kind {
            JointKind::Fixed => GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES),
            JointKind::Revolute => GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES),
            JointKind::Prismatic => GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES),
            JointKind::Spherical => GenericJoint::new(JointAxesMask::LIN_AXES),
            JointKind::Rope { length } => RopeJoint::new(length).into(),
            JointKind::Spring { rest_length, stiffness, damping } => {
                SpringJoint::new(rest_length, stiffness, damping).into()
            }
        };
        let frame = GenericJoint::complete_ang_frame(to_rapier(self.axis.normalize()));
        let other_frame = dimension::rotation_to_rapier(self.rest_rotation) * frame;
        joint.set_local_frame1(Pose::from_parts(to_rapier(self.other_anchor), other_frame));
        joint.set_local_frame2(Pose::from_parts(to_rapier(self.anchor), frame));
        joint.set_contacts_enabled(self.collides);
        if let Some(axis) = self.kind.free_axis() {
            self.limits.inspect(|&limits| _ = joint.set_limits(axis, limits.into()));
            self.motor.inspect(|motor| motor.drive(&mut joint, axis));
        }
        joint
    }
}

impl Default for Joint {
    fn default() -> Self {
        Self::new(JointKind::Fixed)
    }
}

impl JointKind {
    /// The one axis that limits and a motor can apply to.
    fn free_axis(self) -> Option<JointAxis> {
        match self {
            Self::Revolute => Some(JointAxis::AngX),
            Self::Prismatic => Some(JointAxis::LinX),
            _ => None,
        }
    }
}

impl Motor {
    /// How quickly a motor with force to spare takes up its speed, per second. It is within one step.
    const VELOCITY_GAIN: f32 = 1e6;

    fn drive(self, joint: &mut GenericJoint, axis: JointAxis) {
        match self {
            Self::Velocity { target, max_force } => joint
                .set_motor_velocity(axis, target, Self::VELOCITY_GAIN)
                .set_motor_max_force(axis, max_force),
            Self::Position { target, stiffness, damping } => {
                joint.set_motor_position(axis, target, stiffness, damping)
            }
        };
    }
}

impl Checked for Joint {
    fn check(&self) -> Result<(), Problem> {
        finite_vector("anchor", self.anchor)
            .and(finite_vector("other anchor", self.other_anchor))?;
        let is_rotation = dimension::is_rotation(self.rest_rotation);
        Problem::unless(is_rotation, "rest rotation", self.rest_rotation, "a finite rotation")?;
        Problem::unless(self.axis.try_normalize().is_some(), "axis", self.axis, "a direction")?;
        if self.kind.free_axis().is_none() && (self.limits.is_some() || self.motor.is_some()) {
            return Err(Problem::new(
                "has limits or a motor, which only a revolute or a prismatic joint takes",
            ));
        }
        if let Some((least, greatest)) = self.limits {
            let are_ordered = least.is_finite() && greatest.is_finite() && least <= greatest;
            Problem::unless(
                are_ordered,
                "limits",
                (least, greatest),
                "finite, with the least first",
            )?;
        }
        match self.kind {
            JointKind::Rope { length } => positive("length", length)?,
            JointKind::Spring { rest_length, stiffness, damping } => {
                not_negative("rest length", rest_length).and(check_spring(stiffness, damping))?;
            }
            _ => {}
        }
        match self.motor {
            Some(Motor::Velocity { target, max_force }) => {
                finite("target", target).and(not_negative("max force", max_force))
            }
            Some(Motor::Position { target, stiffness, damping }) => {
                finite("target", target).and(check_spring(stiffness, damping))
            }
            None => Ok(()),
        }
    }
}

fn check_spring(stiffness: f32, damping: f32) -> Result<(), Problem> {
    not_negative("stiffness", stiffness).and(not_negative("damping", damping))
}
