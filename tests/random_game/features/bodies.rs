//! Rocks and animals that are also rigid bodies, colliders and joints, whatever else happens to them.

use serde::{Deserialize, Serialize};
use tickwork::glam::{Vec2, Vec3};
use tickwork::physics3d::{
    Body, Character, Collider, Colliders, ContactEnded, ContactStarted, Force, HitFilter, Impulse,
    Joint, JointKind, Layers, Mass, Material, Sensor, Solver, Velocity,
};
use tickwork::{physics2d, prelude::*};

use super::Feature;
use crate::simulation::{Animal, Dice, Observed, Reported, Rock, observe};

pub const FEATURE: Feature = Feature { setup, before_tick, ..Feature::NONE };

/// The pairs of colliders that have started to touch, and have not ended.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Touching(Vec<[Entity; 2]>);

/// A body in two dimensions.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Leaf;

fn shape(dice: &mut Dice) -> Collider {
    let size = 0.4 + dice.length().abs() / 4.0;
    match dice.below(4) {
        0 => Collider::ball(size),
        1 => Collider::capsule(size, 0.4),
        2 => Collider::convex_hull([Vec3::X, Vec3::Y, Vec3::Z, -Vec3::splat(size)]),
        _ => Collider::cuboid(size, 0.5, 0.7),
    }
}

fn setup(world: &mut World) {
    let mut dice = world.singleton::<Dice>().clone();
    let rocks: Vec<_> = world.query_filtered::<Entity, With<Rock>>().take(16).collect();
    for (number, rock) in rocks.into_iter().enumerate() {
        world.insert(rock, shape(&mut dice)).unwrap();
        if number % 4 == 0 {
            world.insert(rock, Body::Dynamic).unwrap();
        }
    }
    world.spawn((LocalTransform::from_xyz(0.0, -5.0, 0.0), Collider::cuboid(30.0, 1.0, 30.0)));

    world.spawn((Transform2d::from_xy(0.0, -1.0), physics2d::Collider::cuboid(9.0, 1.0)));
    for height in [0.5, 1.5] {
        let leaf = (Leaf, physics2d::Body::Dynamic, physics2d::Collider::cuboid(0.5, 0.5));
        world.spawn((leaf, Transform2d::from_xy(0.0, height)));
    }
}

/// An edit by the host, which no step has seen when a snapshot is taken after it.
fn before_tick(world: &mut World, dice: &mut Dice) {
    if let Some(leaf) =
        dice.pick(world.query_filtered::<Entity, With<Leaf>>()).filter(|_| dice.below(40) == 0)
    {
        world.insert(leaf, physics2d::Impulse::linear(Vec2::new(dice.length(), 2.0))).unwrap();
    }
}

/// It runs after the step, so that each snapshot holds an edit that waits for the next.
#[system(group = Contacts)]
fn meddle(
    animals: &Query<Entity, With<Animal>>,
    solids: &Query<Entity, With<Collider>>,
    bodies: &Query<Entity, With<Body>>,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    if let Some(animal) = dice.pick(animals.iter()).filter(|_| dice.below(4) == 0) {
        commands.insert(animal, shape(dice));
    }
    let (Some(solid), Some(body)) = (dice.pick(solids.iter()), dice.pick(bodies.iter())) else {
        return;
    };
    match dice.below(16) {
        0..3 => commands
            .insert(solid, [Body::Dynamic, Body::Kinematic, Body::Fixed][dice.below(3) as usize]),
        3 => commands.insert(solid, Sensor),
        4 => commands.remove_bundle::<(Sensor, Layers, Force, Joint)>(solid),
        5 => commands.insert(solid, Material { restitution: 0.5, ..Material::default() }),
        6 => commands.insert(solid, Layers { member_of: 2, collides_with: dice.below(4) }),
        7 => commands.insert(body, (Mass(2.0), Force::linear(dice.position()))),
        8 => commands.insert(body, Impulse::linear(dice.position())),
        9 => commands.insert(body, Velocity { linear: dice.position(), angular: dice.position() }),
        10 => commands.teleport(body, LocalTransform::from_position(dice.position())),
        11 | 12 => {
            let kinds = [
                JointKind::Rope { length: 9.0 },
                JointKind::Spring { rest_length: 3.0, stiffness: 9.0, damping: 1.0 },
            ];
            if let Some(other) = dice.pick(bodies.iter()).filter(|&other| other != body) {
                commands.insert(body, Joint::new(kinds[dice.below(2) as usize]).to(other));
            }
        }
        13 => commands.remove::<Collider>(solid),
        _ => {}
    }
}

#[system(group = Contacts)]
fn follow_contacts(
    started: &mut EventReader<ContactStarted>,
    ended: &mut EventReader<ContactEnded>,
    touching: &mut Touching,
    observed: &mut Observed,
    reported: &mut Reported,
) {
    for contact in started.read() {
        assert!(!touching.0.contains(&contact.colliders), "{contact:?} has started twice");
        touching.0.push(contact.colliders);
        observe("touched", contact.bodies[0], observed, reported);
    }
    for contact in ended.read() {
        let at = touching.0.iter().position(|pair| *pair == contact.colliders);
        touching.0.remove(at.expect("it has started"));
    }
}

/// It writes what its own index is made from.
#[system(group = FixedStep, with = [Animal, Collider])]
fn creep(animal: Entity, at: &mut LocalTransform, colliders: &Colliders) {
    let movement =
        colliders.move_character(animal, &Character::default(), Vec3::new(0.125, -0.125, 0.0));
    at.position += movement.translation;
}

#[system(group = Contacts, every = 2)]
fn look(
    colliders: &Colliders,
    solver: &Solver,
    dice: &mut Dice,
    observed: &mut Observed,
    reported: &mut Reported,
) {
    if let Some(hit) = colliders.cast_ray(dice.position(), dice.position(), 20.0, HitFilter::ALL) {
        for entity in solver.touching(hit.body).into_iter().chain([hit.collider]) {
            observe("seen", entity, observed, reported);
        }
    }
}
