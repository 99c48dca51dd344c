//! The moving entity of every workload that has transforms, and the frame that moves it.

use fastrand::Rng;
use tickwork::glam::{Quat, Vec3};
use tickwork::prelude::*;

/// The length of a tick in seconds.
pub const STEP: f32 = 1.0 / 60.0;

/// How far each frame lies between two ticks.
pub const ALPHA: f32 = 0.375;

/// An entity's first values, which each engine wraps in its own components.
#[derive(Clone, Copy)]
pub struct Body {
    pub at: LocalTransform,
    pub velocity: Vec3,
    /// The turn in one tick.
    pub spin: Quat,
}

/// The same `count` bodies on every call.
pub fn random(count: usize) -> impl ExactSizeIterator<Item = Body> {
    let mut rng = Rng::with_seed(60);
    (0..count).map(move |_| {
        let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let (position, velocity, facing, axis) = (vector(), vector(), vector(), vector());
        let spin = Quat::from_axis_angle(axis.normalize(), 0.01 + 0.09 * rng.f32());
        let at = LocalTransform::new(position, Quat::from_scaled_axis(facing), 1.0);
        Body { at, velocity, spin }
    })
}

#[inline]
pub fn advance(transform: &mut LocalTransform, velocity: Vec3, spin: Quat, delta: f32) {
    transform.position += velocity * delta;
    transform.rotation = (spin * transform.rotation).normalize();
}

/// A transform as a row of a checksum.
pub fn floats(at: &LocalTransform) -> impl Iterator<Item = f32> + use<> {
    at.position.to_array().into_iter().chain(at.rotation.to_array()).chain([at.scale])
}

/// Runs a frame that is too short for a tick, so that each later [`frame`] ends at [`ALPHA`].
pub fn first_frame(app: &mut App) {
    app.tick_fixed(f64::from(ALPHA) / 60.0);
}

/// Runs one tick and one presentation.
pub fn frame(app: &mut App) {
    app.tick_fixed(1.0 / 60.0);
}
