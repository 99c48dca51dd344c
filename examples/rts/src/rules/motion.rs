//! Moves the units. They walk straight, push each other aside, and slide around buildings.

use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::Act;
use super::grid::Grid;
use super::land::{self, Deposit, Land};
use super::pieces::{Body, Legs, Task, Velocity, towards};
use super::players::{Owner, Signal};

/// The speed, in tiles a second, at which an overlap of one tile pushes a unit away.
const STIFFNESS: f32 = 9.0;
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

#[system(group = Physics, after = set_pace)]
fn walk(
    own: Entity,
    at: &mut Transform2d,
    body: &Body,
    velocity: &Velocity,
    grid: &Grid,
    time: &EcsTime,
) {
    let here = at.position;
    let units = grid.around(here, 2.0 * body.radius).filter(|other| !other.is_building);
    let buildings = grid.on(land::tile(here)).filter(|other| other.is_building);
    let mut push = Vec2::ZERO;
    for other in units.chain(buildings) {
        let (offset, room) = (here - other.at, body.radius + other.radius);
        if other.entity == own || offset.length_squared() >= room * room {
            continue;
        }
        // Two that stand on the very same spot part in opposite directions.
        let away = offset.normalize_or(if own < other.entity { Vec2::X } else { Vec2::NEG_X });
        push += away * (room - offset.length()) * STIFFNESS;
        if other.is_building {
            let along = away.perp();
            push += along * velocity.0.length().copysign(along.dot(velocity.0));
        }
    }
    at.position = land::clamp(here + (velocity.0 + push) * time.delta());
    if velocity.0.x != 0.0 {
        at.scale.x = velocity.0.x.signum();
    }
}
