//! The cases in two dimensions, and those that only two have.

use tickwork::glam::Vec2;
use tickwork::physics2d as physics;
use tickwork::prelude::*;

use self::cases::{app, position};
use self::physics::{Body, Collider, Velocity};

#[path = "cases/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each dimension")]
mod cases;

const MODULE: &str = "tickwork::physics2d";
/// The area of a ball with the radius 1.
const UNIT_BALL: f32 = std::f32::consts::PI;
const DIMENSIONS: i32 = 2;
const STORED: &[u8] = include_bytes!("yard-2d-v3.sav");

fn vector(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

fn at(x: f32, y: f32) -> Transform2d {
    Transform2d::from_xy(x, y)
}

fn cuboid(half_x: f32, half_y: f32) -> Collider {
    Collider::cuboid(half_x, half_y)
}

fn own_shapes() -> [Collider; 1] {
    [Collider::polyline([Vec2::X, Vec2::Y])]
}

fn terrain(points: impl Iterator<Item = (f32, f32)>) -> Collider {
    Collider::polyline(points.map(Vec2::from))
}

fn rotation(angle: f32) -> f32 {
    angle
}

fn angle_of(rotation: f32) -> f32 {
    rotation
}

fn spin(speed: f32) -> f32 {
    speed
}

fn speed_of(spin: f32) -> f32 {
    spin
}

fn scaled(transform: Transform2d, scale: f32) -> Transform2d {
    transform.with_scale(Vec2::splat(scale))
}

fn hinge() -> physics::Joint {
    physics::Joint::new(physics::JointKind::Revolute)
}

#[test]
fn a_ball_comes_to_rest_in_the_valley_of_a_polyline() {
    let mut app = app();
    app.world_mut().spawn(Collider::polyline([
        vector(-4.0, 3.0),
        vector(0.0, 0.0),
        vector(4.0, 3.0),
    ]));
    let slow = physics::Damping { linear: 1.0, angular: 1.0 };
    let ball = app.world_mut().spawn((at(1.0, 2.0), Body::Dynamic, Collider::ball(0.4), slow));
    app.step(400);
    // The slopes are those of a 3-4-5 triangle.
    assert!(position(&app, ball).distance(vector(0.0, 0.4 * 5.0 / 4.0)) < 0.02);
}

#[test]
fn a_prefab_spells_a_box_and_a_hinge_as_the_manual_does() {
    let file = r#"(version: 1, prefabs: { "door": (components: {
        "tickwork::physics2d::Collider": Cuboid(half_extents: (1.0, 0.5)),
        "tickwork::physics2d::Joint": (kind: Revolute, anchor: (0.0, 1.0)),
    }) })"#;
    let mut app = app();
    let world = app.world_mut();
    world.load_prefabs("doors.ron", file).unwrap();
    let door = world.spawn_prefab(&world.prefab("door").unwrap(), ());
    assert_eq!(world.get(door), Some(&cuboid(1.0, 0.5)));
    assert_eq!(world.get(door), Some(&hinge().with_anchors(Vec2::Y, Vec2::ZERO)));
}

#[test]
fn a_mirrored_parent_mirrors_its_colliders() {
    let mut app = app();
    let world = app.world_mut();
    let left = world.spawn(at(0.0, 0.0).with_scale(vector(-1.0, 1.0)));
    let wedge = [vector(0.0, 0.0), vector(2.0, 0.0), vector(2.0, 2.0)];
    world.spawn_child(left, (at(3.0, 0.0), Collider::convex_hull(wedge))).unwrap();
    let ball = world.spawn((at(-4.5, 3.0), Body::Dynamic, Collider::ball(0.2)));
    app.step(45);
    assert!(
        app.world().get::<Velocity>(ball).unwrap().linear.x > 1.0,
        "it rolls down to the right"
    );
}
