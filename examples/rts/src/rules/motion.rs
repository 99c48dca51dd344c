//! Moves the units. They walk straight, push each other aside, and slide around buildings.

use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::Act;
use super::land::{self, Deposit, Land};
use super::pieces::{Body, Legs, Pieces, Task, Velocity, towards};
use super::players::{Owner, Signal};

/// The speed, in tiles a second, at which an overlap of one tile pushes a unit away.
const STIFFNESS: f32 = 9.0;
/// The room that a unit claims in a crowd. It is the same for every kind.
const UNIT_RADIUS: f32 = 0.3;
const PACE_IN_WOODS: f32 = 0.6;
const PACE_IN_RETREAT: f32 = 1.4;

/// Sets every unit's velocity. Work and combat come later, and overrule it.
#[system(group = Act)]
pub(super) fn march(at: &Transform2d, legs: &Legs, task: &mut Task, velocity: &mut Velocity) {
    velocity.0 = Vec2::ZERO;
    if let Task::March(goal) = *task {
        if at.position.distance(goal) < 0.4 {
            *task = Task::Idle;
        } else {
            *velocity = towards(at, goal, legs);
        }
    }
}

#[system(group = Physics)]
fn set_pace(
    at: &Transform2d,
    owner: &Owner,
    velocity: &mut Velocity,
    land: &Land,
    deposits: &Query<&Deposit>,
    input: &Input<Signal>,
) {
    let underfoot = land.at(land::tile(at.position)).and_then(|entity| deposits.get(entity));
    if underfoot.is_some_and(|deposit| deposit.left > 0) {
        velocity.0 *= PACE_IN_WOODS;
    }
    if input.player(owner.0).held(Signal::Retreat) {
        velocity.0 *= PACE_IN_RETREAT;
    }
}

/// The velocity with which two bodies part, if their centres are `offset` apart and need `room`.
fn push(offset: Vec2, room: f32, if_on_one_spot: Vec2) -> Vec2 {
    offset.normalize_or(if_on_one_spot) * (room - offset.length()) * STIFFNESS
}

/// A building pushes away the units that touch it, and turns them along its wall.
#[system(group = Physics, after = set_pace, without = Legs)]
fn ward_off(
    at: &Transform2d,
    body: &Body,
    pieces: &Pieces,
    units: &mut Query<&mut Velocity, With<Legs>>,
) {
    let room = body.radius + UNIT_RADIUS;
    for (unit, there) in pieces.within(at.position, room) {
        let Some(Velocity(velocity)) = units.get_mut(unit) else { continue };
        let away = push(there - at.position, room, Vec2::X);
        let along = away.normalize_or_zero().perp();
        *velocity += away + along * velocity.length().copysign(along.dot(*velocity));
    }
}

#[system(group = Physics, after = ward_off)]
fn walk(own: Entity, at: &mut Transform2d, velocity: &Velocity, pieces: &Pieces, time: &EcsTime) {
    let (here, room, mut pushes) = (at.position, 2.0 * UNIT_RADIUS, Vec2::ZERO);
    for (other, there) in pieces.within(here, room).filter(|(other, _)| *other != own) {
        // Two that stand on the very same spot part in opposite directions.
        pushes += push(here - there, room, if own < other { Vec2::X } else { Vec2::NEG_X });
    }
    at.position = land::clamp(here + (velocity.0 + pushes) * time.delta());
    if velocity.0.x != 0.0 {
        at.scale.x = velocity.0.x.signum();
    }
}
