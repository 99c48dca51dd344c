//! The components of a rigid body.

use serde::{Deserialize, Serialize};
use tickwork_macros::Component;

use super::dimension::{self, Angular, AngularAxes, Axes, Transform, Vector};
use super::mistake::{Checked, Problem, finite, finite_parts, not_negative, positive};

/// Makes an entity a rigid body. Its shape is its own [`Collider`](super::super::Collider), together
/// with those of its descendants.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(requires = [Transform, Velocity], __name = saved_name!(Body))]
pub enum Body {
    /// Gravity, forces, joints and contacts move it. Writing its transform puts it there at once.
    Dynamic,
    /// Only the game moves it, by its [`Velocity`] or by writing its transform. It pushes dynamic
    /// bodies on its way, unless it is teleported.
    Kinematic,
    /// It stays where the game puts it. A collider needs this only to be one end of a joint.
    Fixed,
}

/// How fast a body moves, in world space. Each step writes that of a dynamic body, and the game may too.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(Velocity))]
#[serde(default)]
pub struct Velocity {
    /// In units a second.
    pub linear: Vector,
    /// In radians a second.
    pub angular: Angular,
}

/// Pushes a dynamic body in every step, until it is changed or removed. It is in world space.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(Force))]
#[serde(default)]
pub struct Force {
    /// It acts at the centre of mass.
    pub linear: Vector,
    /// The torque.
    pub angular: Angular,
}

/// Strikes a dynamic body once: the next step applies it, and sets it to zero. It is in world space.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(Impulse))]
#[serde(default)]
pub struct Impulse {
    /// The change of velocity, times the mass.
    pub linear: Vector,
    /// The change of angular velocity, times the inertia.
    pub angular: Angular,
}

macro_rules! linear_and_angular {
    ($($type:ident),*) => {$(
        impl $type {
            /// One with no angular part.
            pub fn linear(linear: Vector) -> Self {
                Self { linear, ..Self::default() }
            }

            /// One with no linear part.
            pub fn angular(angular: Angular) -> Self {
                Self { angular, ..Self::default() }
            }
        }

        impl Checked for $type {
            fn check(&self) -> Result<(), Problem> {
                finite_parts(self.linear, self.angular)
            }
        }
    )*};
}

linear_and_angular!(Velocity, Force, Impulse);

impl Force {
    /// Adds a force that acts at `offset` from the centre of mass, and so also turns the body.
    pub fn add_at(&mut self, force: Vector, offset: Vector) {
        self.linear += force;
        self.angular += dimension::cross(offset, force);
    }
}

impl Impulse {
    /// Adds an impulse that acts at `offset` from the centre of mass, and so also turns the body.
    pub fn add_at(&mut self, impulse: Vector, offset: Vector) {
        self.linear += impulse;
        self.angular += dimension::cross(offset, impulse);
    }
}

/// A body's whole mass. Without this it is what its colliders weigh, or 1 if they weigh nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(Mass))]
pub struct Mass(pub f32);

impl Checked for Mass {
    fn check(&self) -> Result<(), Problem> {
        positive("value", self.0)
    }
}

/// Slows a dynamic body, as air does. With a value of 1, about a third of its speed is left after a second.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(Damping))]
#[serde(default)]
pub struct Damping {
    /// Of its motion.
    pub linear: f32,
    /// Of its spin.
    pub angular: f32,
}

impl Checked for Damping {
    fn check(&self) -> Result<(), Problem> {
        not_negative("linear part", self.linear).and(not_negative("angular part", self.angular))
    }
}

/// Multiplies the gravity on a body: 0 for one that floats, and less for one that rises.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(__name = saved_name!(GravityScale))]
pub struct GravityScale(pub f32);

impl Default for GravityScale {
    fn default() -> Self {
        Self(1.0)
    }
}

impl Checked for GravityScale {
    fn check(&self) -> Result<(), Problem> {
        finite("value", self.0)
    }
}

/// The axes of world space that nothing pushes a dynamic body along, or turns it about.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(__name = saved_name!(Locks))]
#[serde(default)]
pub struct Locks {
    /// Those that it is not pushed along.
    pub position: Axes,
    /// Those that it is not turned about.
    pub rotation: AngularAxes,
}

impl Locks {
    /// Keeps a body upright, such as a player's.
    pub const ROTATION: Self =
        Self { position: Axes::FALSE, rotation: dimension::EVERY_ANGULAR_AXIS };
}

/// Keeps a small, fast body from passing through other bodies. No body passes through a fixed collider.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(__name = saved_name!(Bullet))]
pub struct Bullet;
