//! How things move in the round arena.

use serde::{Deserialize, Serialize};
use tickwork::glam::{Quat, Vec2, Vec3};
use tickwork::prelude::*;

/// How far the rim is from the origin.
pub const ARENA_RADIUS: f32 = 640.0;

/// The game is flat, and tickwork's transforms are not.
pub trait Flat {
    /// Where it is in the plane.
    fn place(&self) -> Vec2;
    /// The way that it points, which unturned is up.
    fn heading(&self) -> Vec2;
}

impl<T: Copy + Into<LocalTransform>> Flat for T {
    fn place(&self) -> Vec2 {
        (*self).into().position.truncate()
    }

    fn heading(&self) -> Vec2 {
        ((*self).into().rotation * Vec3::Y).truncate()
    }
}

pub fn placed(at: Vec2) -> LocalTransform {
    LocalTransform::from_position(at.extend(0.0))
}

/// Units a second.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Velocity(pub Vec2);

/// Radians a second, anticlockwise.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spin(pub f32);

/// The radius of something that the rim keeps in.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Hull(pub f32);

#[system(group = Physics)]
fn drift(transform: &mut LocalTransform, velocity: &Velocity, time: &EcsTime) {
    transform.position += (velocity.0 * time.delta()).extend(0.0);
}

#[system(group = Physics)]
fn turn(transform: &mut LocalTransform, spin: &Spin, time: &EcsTime) {
    let turned = transform.rotation * Quat::from_rotation_z(spin.0 * time.delta());
    transform.rotation = turned.normalize();
}

#[system(group = Physics, after = drift)]
fn bounce_off_rim(transform: &mut LocalTransform, velocity: &mut Velocity, hull: &Hull) {
    let (outward, distance) = transform.place().normalize_and_length();
    let limit = ARENA_RADIUS - hull.0;
    if distance > limit && velocity.0.dot(outward) > 0.0 {
        transform.position = (outward * limit).extend(0.0);
        velocity.0 = velocity.0.reflect(outward);
    }
}
