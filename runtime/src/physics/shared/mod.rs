//! The code of both `physics2d` and `physics3d`. Each compiles it with its own `dimension` and `Collider`.
//!
//! The components say what there is, and the [`Solver`] holds rapier's world for it. A tick does this:
//!
//! 1. `follower` lists the entities whose components may have changed.
//! 2. `changes` reads each (`spec`), and compares it with what the solver has recorded. Only a real
//!    difference counts, so the result does not depend on which rows were listed in vain.
//! 3. The solver applies the changes in the order of their entities, and steps rapier.
//! 4. `step` writes transforms and velocities back, and sends the contacts.
//!
//! Every snapshot after a step clones the solver, so fixed colliders stay outside it, in a `tree` that
//! is only a cache. The solver has just those that a body could reach (`solver/reach.rs`).
//!
//! Ray casts do not use the solver. `queries` has a follower and a tree of its own, so that it shows the
//! components as they are now, and costs nothing in a game that casts nothing.

mod body;
mod changes;
mod config;
mod contact;
pub(super) mod controller;
mod convert;
mod follower;
mod joint;
mod list;
mod mistake;
mod queries;
mod shape;
mod solver;
mod spec;
mod step;
mod surface;
mod tree;

pub use body::{Body, Bullet, Damping, Force, GravityScale, Impulse, Locks, Mass, Velocity};
pub use config::PhysicsConfig;
pub use contact::{ContactEnded, ContactStarted};
pub use joint::{Joint, JointKind, Motor};
pub use list::SharedList;
pub(super) use mistake::Problem;
pub use queries::{Character, Colliders, Hit, HitFilter, Movement};
pub(super) use shape::{Scale, convex_hull};
pub use solver::Solver;
pub use step::StepPhysics;
pub use surface::{Layers, Material, Sensor};

use super::{Collider, dimension, rapier};
