//! The scene in two dimensions.

#[path = "scene.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each dimension")]
mod scene;

pub use scene::bumps;
use tickwork::glam::Vec2;
use tickwork::physics2d::{self as physics, Collider};

#[tickwork::singleton]
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct FlatBumps(u32);
use FlatBumps as Bumps;

fn vector(x: f32, y: f32, _: f32) -> Vec2 {
    Vec2::new(x, y)
}

fn terrain() -> Collider {
    Collider::polyline([(-9.0, 4.0), (-3.0, 0.0), (3.0, 0.0), (9.0, 4.0)].map(Vec2::from))
}

fn own_shapes() -> [Collider; 1] {
    [Collider::cuboid(0.7, 0.2)]
}
