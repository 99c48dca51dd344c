//! Rigid bodies on [`Transform2d`](crate::transform::Transform2d), simulated by rapier. They are part of the
//! simulation, so they roll back, save and replay, with the same bits on every platform.
//!
//! ```standalone_crate
//! use tickwork::physics2d::{Body, Collider};
//! use tickwork::prelude::*;
//!
//! let mut app = App::new()?;
//! let world = app.world_mut();
//! world.spawn((Transform2d::from_xy(0.0, 0.0), Collider::cuboid(50.0, 0.5)));
//! let ball = world.spawn((Transform2d::from_xy(0.0, 9.0), Body::Dynamic, Collider::ball(0.5)));
//!
//! app.step(180);
//! let height = app.world().get::<Transform2d>(ball).unwrap().position.y;
//! assert!((height - 1.0).abs() < 0.01);
//! # Ok::<(), BuildError>(())
//! ```
//!
//! [`StepPhysics`] runs in the phase `Physics`. Read [`ContactStarted`] in the phase `Contacts`, and
//! take [`Colliders`] to cast a ray or to move a character.

/// The name of one of this module's types in saves and messages.
macro_rules! saved_name {
    ($type:ident) => {
        concat!("tickwork::physics2d::", stringify!($type))
    };
}

mod collider;
mod dimension;
mod mirror;
#[path = "../shared/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each dimension")]
mod shared;

pub use collider::Collider;
pub use dimension::{Angular, AngularAxes, Axes, Rotation, Transform, Vector};
pub use rapier2d as rapier;
pub use shared::*;
