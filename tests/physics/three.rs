//! The cases in three dimensions, and those that only three have.

use tickwork::glam::{Quat, Vec3};
use tickwork::physics3d as physics;
use tickwork::prelude::*;

use self::cases::mistakes::mistake;
use self::cases::{app, position};
use self::physics::{Body, Collider, Velocity};

#[path = "cases/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each dimension")]
mod cases;

const MODULE: &str = "tickwork::physics3d";
/// The volume of a ball with the radius 1.
const UNIT_BALL: f32 = std::f32::consts::PI * 4.0 / 3.0;
const DIMENSIONS: i32 = 3;
const STORED: &[u8] = include_bytes!("yard-3d-v3.sav");

fn vector(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

fn at(x: f32, y: f32) -> LocalTransform {
    LocalTransform::from_xyz(x, y, 0.0)
}

fn cuboid(half_x: f32, half_y: f32) -> Collider {
    Collider::cuboid(half_x, half_y, 0.5)
}

fn own_shapes() -> [Collider; 3] {
    [Collider::cylinder(0.5, 0.25), Collider::cone(0.75, 0.5), square_mesh(&[[0, 1, 2]])]
}

/// A strip that follows the points, and reaches well to both sides of their plane.
fn terrain(points: impl Iterator<Item = (f32, f32)>) -> Collider {
    let points: Vec<_> =
        points.flat_map(|(x, y)| [-3.0, 2.0].map(|z| Vec3::new(x, y, z))).collect();
    let firsts = (0..u32::try_from(points.len()).unwrap() - 2).step_by(2);
    Collider::mesh(points, firsts.flat_map(|it| [[it, it + 1, it + 2], [it + 2, it + 1, it + 3]]))
}

fn rotation(angle: f32) -> Quat {
    Quat::from_rotation_z(angle)
}

fn angle_of(rotation: Quat) -> f32 {
    (rotation * Vec3::X).truncate().to_angle()
}

fn spin(speed: f32) -> Vec3 {
    Vec3::Z * speed
}

fn speed_of(spin: Vec3) -> f32 {
    spin.z
}

fn scaled(transform: LocalTransform, scale: f32) -> LocalTransform {
    transform.with_scale(scale)
}

fn hinge() -> physics::Joint {
    physics::Joint::new(physics::JointKind::Revolute).with_axis(Vec3::Z)
}

fn square_mesh(triangles: &[[u32; 3]]) -> Collider {
    let corners = [(-9.0, -9.0), (9.0, -9.0), (9.0, 9.0), (-9.0, 9.0)];
    Collider::mesh(corners.map(|(x, z)| Vec3::new(x, 0.0, z)), triangles.iter().copied())
}

#[test]
fn a_cylinder_and_a_cone_stand_on_a_mesh_and_a_box_slides_over_its_edge() {
    let mut app = app();
    let world = app.world_mut();
    world.spawn(square_mesh(&[[0, 1, 2], [0, 2, 3]]));
    let [cylinder, cone] = [(6.0, Collider::cylinder(0.7, 0.5)), (-6.0, Collider::cone(0.4, 0.5))]
        .map(|(x, shape)| world.spawn((at(x, 1.0), Body::Dynamic, shape)));
    let ice = physics::Material { friction: 0.0, ..Default::default() };
    let sliding = Velocity::linear(vector(3.0, 0.0));
    let block = world.spawn((at(-3.0, 0.5), Body::Dynamic, cuboid(0.5, 0.5), ice, sliding));
    app.step(120);
    assert!(
        (position(&app, cylinder).y - 0.7).abs() < 0.01
            && (position(&app, cone).y - 0.4).abs() < 0.01
    );
    assert!(position(&app, block).distance(vector(3.0, 0.5)) < 0.02, "{}", position(&app, block));
}

#[test]
fn a_mesh_without_triangles_or_with_a_missing_point_is_a_mistake() {
    assert!(mistake(square_mesh(&[])).contains("has no triangle"));
    assert!(mistake(square_mesh(&[[0, 1, 4]])).contains("names point 4, but has only 4"));
}
