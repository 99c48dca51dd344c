//! What holds in both dimensions. In 3D everything happens in the plane of x and y.

mod bodies;
mod characters;
mod contacts;
mod formulas;
mod hierarchy;
mod joints;
pub mod mistakes;
mod queries;
mod seams;
mod sleep;
mod state;
mod still;
mod stored;

use tickwork::prelude::*;

use super::physics::{self, Body, Collider, Transform, Vector, Velocity};
use super::{
    DIMENSIONS, MODULE, STORED, UNIT_BALL, angle_of, at, cuboid, hinge, own_shapes, rotation,
    scaled, speed_of, spin, terrain, vector,
};

const GRAVITY: f32 = 9.81;

/// It runs none of the tests' systems.
fn builder() -> AppBuilder {
    App::builder().systems::<()>()
}

pub fn app() -> App {
    builder().build().unwrap()
}

fn weightless() -> App {
    let config = physics::PhysicsConfig { gravity: Vector::ZERO, ..Default::default() };
    builder().singleton(config).build().unwrap()
}

/// A floor whose top is at a height of zero.
fn floor(app: &mut App) -> Entity {
    app.world_mut().spawn((at(0.0, -0.5), cuboid(50.0, 0.5)))
}

/// A floor of boxes with sides of 1, whose top is at a height of zero.
fn tiles(app: &mut App) {
    for x in -20_i8..20 {
        app.world_mut().spawn((at(f32::from(x) + 0.5, -0.5), cuboid(0.5, 0.5)));
    }
}

/// The ways to make ground at a height of zero.
const FLAT_GROUNDS: [fn(&mut App); 3] = [
    |app| _ = floor(app),
    tiles,
    |app| _ = app.world_mut().spawn(terrain((-20_i8..=20).map(|x| (f32::from(x), 0.0)))),
];

/// A dynamic box with sides of 1, and so a mass of 1.
fn block(app: &mut App, x: f32, y: f32) -> Entity {
    app.world_mut().spawn((at(x, y), Body::Dynamic, cuboid(0.5, 0.5)))
}

fn ball(app: &mut App, x: f32, y: f32) -> Entity {
    app.world_mut().spawn((at(x, y), Body::Dynamic, Collider::ball(0.5)))
}

fn give(app: &mut App, entity: Entity, bundle: impl Bundle) {
    app.world_mut().insert(entity, bundle).unwrap();
}

/// In world space.
pub fn position(app: &App, entity: Entity) -> Vector {
    app.world().world_transform_of::<Transform>(entity).unwrap().position
}

fn angle(app: &App, entity: Entity) -> f32 {
    angle_of(app.world().world_transform_of::<Transform>(entity).unwrap().rotation)
}

fn velocity(app: &App, entity: Entity) -> Velocity {
    *app.world().get(entity).unwrap()
}

fn solver(app: &App) -> &physics::Solver {
    app.world().singleton()
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
fn assert_at(app: &App, entity: Entity, (x, y): (f32, f32)) {
    let actual = position(app, entity);
    assert!(actual.distance(vector(x, y)) < 0.02, "{actual} is not at ({x}, {y})");
}
