//! The workloads in three dimensions.

#[path = "workloads.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each dimension")]
mod shared;

pub use shared::workloads;
use tickwork::glam::Vec3;
use tickwork::physics3d as physics;

const DIMENSIONS: &str = "3D";
/// How many tiles the ground has along each axis.
const GROUND: Vec3 = Vec3::new(100.0, 2.0, 100.0);
/// Half the width of a heap's pit, and of the court of the bouncing balls.
const PIT: f32 = 3.0;
const COURT: f32 = 20.0;
