//! The workloads in two dimensions.

#[path = "workloads.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each dimension")]
mod shared;

pub use shared::workloads;
use tickwork::glam::Vec2;
use tickwork::physics2d as physics;

const DIMENSIONS: &str = "2D";
/// How many tiles the ground has along each axis.
const GROUND: Vec2 = Vec2::new(400.0, 50.0);
/// Half the width of a heap's pit, and of the court of the bouncing balls.
const PIT: f32 = 6.0;
const COURT: f32 = 100.0;
