//! The scene in three dimensions.

#[path = "scene.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each dimension")]
mod scene;

pub use scene::bumps;
use tickwork::glam::{Vec3, vec3 as vector};
use tickwork::physics3d::{self as physics, Collider};

#[tickwork::singleton]
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct SolidBumps(u32);
use SolidBumps as Bumps;

fn terrain() -> Collider {
    let rim = [(-9.0, -9.0), (9.0, -9.0), (9.0, 9.0), (-9.0, 9.0)].map(|(x, z)| vector(x, 2.0, z));
    Collider::mesh(rim.into_iter().chain([Vec3::ZERO]), (0..4).map(|it| [it, 4, (it + 1) % 4]))
}

fn own_shapes() -> [Collider; 2] {
    [Collider::cylinder(0.3, 0.5), Collider::cone(0.4, 0.5)]
}
