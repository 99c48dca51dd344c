//! What both dimensions have: a heap in a valley, a chain of joints, a character and a sensor.

use tickwork::prelude::*;

use super::physics::{
    Body, Bullet, Character, Collider, Colliders, ContactStarted, HitFilter, Impulse, Joint,
    JointKind, Material, Motor, Sensor, Transform, Vector, Velocity,
};
use super::{Bumps, own_shapes, terrain, vector};

pub fn bumps(app: &App) -> u32 {
    app.world().singleton::<Bumps>().0
}

fn at(x: f32, y: f32) -> Transform {
    Transform::from_position(vector(x, y, x * y / 20.0))
}

#[system(group = Startup)]
fn build(world: &mut World) {
    let cube = Collider::Cuboid { half_extents: Vector::splat(0.5) };
    let corners = Vector::AXES.into_iter().chain([Vector::splat(-0.4)]);
    world.spawn(terrain());
    world.spawn((at(0.0, 1.0), Collider::ball(1.0), Sensor));
    world.spawn((
        at(-2.5, 1.6),
        Body::Kinematic,
        Collider::capsule(0.3, 0.3),
        Character::default(),
    ));
    world.spawn((
        at(-6.0, 3.0),
        Body::Dynamic,
        Collider::ball(0.1),
        Bullet,
        Velocity::linear(Vector::X * 60.0),
    ));
    // This one falls asleep.
    world.spawn((at(30.0, 0.0), cube.clone()));
    world.spawn((Transform::from_position(vector(30.0, 1.0, 0.0)), Body::Dynamic, cube.clone()));

    let shapes =
        [cube, Collider::ball(0.5), Collider::capsule(0.4, 0.3), Collider::convex_hull(corners)];
    for (shape, level) in shapes.into_iter().chain(own_shapes()).zip(1..=u8::MAX) {
        let level = f32::from(level);
        let material = Material { restitution: level / 10.0, ..Material::default() };
        world.spawn((
            at(level / 7.0, level * 1.3),
            Body::Dynamic,
            shape,
            material,
            Impulse::default(),
        ));
    }

    let motor = Motor::Velocity { target: 2.0, max_force: 30.0 };
    let joints = [
        Joint::new(JointKind::Revolute).with_motor(motor),
        Joint::new(JointKind::Prismatic).with_limits(-0.3, 0.3),
        Joint::new(JointKind::Spherical),
        Joint::new(JointKind::Fixed),
        Joint::new(JointKind::Rope { length: 0.3 }),
        Joint::new(JointKind::Spring { rest_length: 0.2, stiffness: 40.0, damping: 0.5 }),
    ];
    let mut place = vector(2.0, 6.0, 0.0);
    let mut link = world.spawn((Transform::from_position(place), Body::Fixed));
    for joint in joints {
        let step = vector(0.7, 0.1, 0.2);
        place += step;
        let joint = joint.to(link).with_anchors(-step, Vector::ZERO);
        link = world.spawn((
            Transform::from_position(place),
            Body::Dynamic,
            Collider::ball(0.25),
            joint,
        ));
    }
}

#[system(group = FixedStep)]
fn walk(own: Entity, at: &mut Transform, character: &Character, colliders: &Colliders) {
    at.position += colliders.move_character(own, character, vector(0.02, -0.05, 0.004)).translation;
}

/// Each body is pushed off what a ray and a ball find below it.
#[system(group = FixedStep, after = walk, every = 20)]
fn hop(own: Entity, at: &Transform, impulse: &mut Impulse, colliders: &Colliders) {
    let others = HitFilter::SOLID.except(own);
    let by_ray = colliders.cast_ray(at.position, Vector::NEG_Y, 1.0, others);
    let by_ball = colliders.cast_shape(&Collider::ball(0.2), *at, Vector::NEG_Y, 1.0, others);
    for hit in by_ray.into_iter().chain(by_ball) {
        impulse.add_at(hit.normal * hit.distance, hit.point - at.position);
    }
}

#[system(group = Contacts)]
fn count(contacts: &mut EventReader<ContactStarted>, bumps: &mut Bumps) {
    contacts.read().for_each(|_| bumps.0 += 1);
}
