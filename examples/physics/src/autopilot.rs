//! The computer flies the drone of a player who is absent: before they join, and after they leave.

use tickwork::glam::{Vec2, vec2};
use tickwork::physics2d::{Joint, Velocity};
use tickwork::prelude::*;

use crate::cargo::{BARGE_REACH, Cargo};
use crate::drones::{Drone, Pilots, obey_player};
use crate::piers::Pier;

/// The stick for each metre that is left to fly.
const EAGERNESS: f32 = 0.45;
/// Less than a player has, so that the computer can be beaten.
const FULL_STICK: f32 = 0.7;

type Piece<'a> = (&'a Cargo, &'a Transform2d, &'a Velocity);

/// Where to fly from here, and whether to have the hook out.
struct Plan {
    way: Vec2,
    is_hooking: bool,
}

#[system(group = Pilots, after = obey_player)]
fn autopilot(
    drone: &mut Drone,
    at: &Transform2d,
    rope: Option<&Joint>,
    cargo: &Query<(&Cargo, &Transform2d, &Velocity)>,
    piers: &Query<&Pier>,
) {
    if !drone.has_player
        && let Some(pier) = piers.iter().find(|pier| pier.side == drone.side)
    {
        let plan = match rope.and_then(|rope| cargo.get(rope.other?)) {
            Some(load) => stack(at.position, load, pier),
            None => fetch(at.position, cargo.iter(), pier),
        };
        drone.stick = (plan.way * EAGERNESS).clamp_length_max(FULL_STICK);
        drone.is_hooking = plan.is_hooking;
    }
}

/// Goes for the highest piece that lies still on its own half of the barge.
fn fetch<'a>(drone: Vec2, cargo: impl Iterator<Item = Piece<'a>>, pier: &Pier) -> Plan {
    let towards_pier = pier.side.pier_x().signum();
    let best = cargo
        .filter(|(kind, _, velocity)| **kind != Cargo::Barrel && velocity.linear.length() < 1.5)
        .map(|(kind, at, _)| at.position + Vec2::Y * kind.half_height(at.rotation))
        .filter(|top| (-1.0..BARGE_REACH).contains(&(top.x * towards_pier)))
        .filter(|top| top.y < Pier::LINE)
        .max_by(|a, b| a.y.total_cmp(&b.y));

    let mut way = best.map_or(vec2(5.0 * towards_pier, 4.0), |top| top + Vec2::Y) - drone;
    let is_hooking = best.is_some() && way.length() < 0.45;
    if (drone.x - pier.side.pier_x()).abs() < 2.0 {
        way.y = way.y.max(pier.top + 1.0 - drone.y);
    }
    Plan { way, is_hooking }
}

/// Lifts the load clear of the tower, flies it over, and sets it down gently.
fn stack(drone: Vec2, (kind, at, velocity): Piece, pier: &Pier) -> Plan {
    let across = pier.side.pier_x() - drone.x;
    let gap = at.position.y - kind.half_height(at.rotation) - pier.top;
    let is_in_line = across.abs() < 0.3 && (pier.side.pier_x() - at.position.x).abs() < 0.15;
    let way = if is_in_line {
        vec2(across, -gap)
    } else if gap < 0.2 {
        vec2(across - 3.5 * across.signum(), 1.5 - gap)
    } else {
        vec2(across, 0.8 - gap)
    };
    let is_in_place = is_in_line && gap < 0.15 && velocity.linear.x.abs() < 0.3;
    // A load that has landed on top of the drone cannot be set down.
    Plan { way, is_hooking: !is_in_place && at.position.y < drone.y + 0.3 }
}
