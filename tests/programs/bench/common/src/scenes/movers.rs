//! Moving bodies in a tickwork app, written as the manual says.

use tickwork::SystemList;
use tickwork::glam::{Quat, Vec3};
use tickwork::prelude::*;

use crate::bodies::{self, Body};
use crate::checksum::Checksum;

#[derive(Component, Clone)]
pub struct Velocity(Vec3);

#[derive(Component, Clone)]
pub struct Spin(Quat);

#[system(group = FixedStep)]
pub fn fly(at: &mut LocalTransform, velocity: &Velocity, spin: &Spin, time: &EcsTime) {
    bodies::advance(at, velocity.0, spin.0, time.delta());
}

pub fn bundle(body: Body) -> (LocalTransform, Velocity, Spin) {
    (body.at, Velocity(body.velocity), Spin(body.spin))
}

/// An app with the built-in systems, [`fly`] and those of `L`.
pub fn app_with<L: SystemList>() -> App {
    App::builder().systems::<(fly, L)>().build().expect("the systems are valid")
}

/// An app with the built-in systems and [`fly`], and `count` bodies.
pub fn app(count: usize) -> (App, Vec<Entity>) {
    let mut app = App::builder().systems::<fly>().build().expect("the system is valid");
    let entities = app.world_mut().spawn_batch(bodies::random(count).map(bundle));
    (app, entities)
}

/// Of the transforms of the entities that move.
pub fn checksum(world: &World) -> Checksum {
    Checksum::of(world.query_filtered::<&LocalTransform, With<Velocity>>().map(bodies::floats))
}
