//! Orbs that circle the ship. Each breaks one rock.
//!
//! They make a tree: the ship carries a spinning ring, and the ring carries the guards. Nothing
//! here moves a guard, and nothing clears one away when the ship is lost.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::dust::Gathered;
use crate::motion::{Flat, Spin, placed};
use crate::rocks::{Rocks, Strikes, strike};
use crate::ship::Ship;

const SEATS: u8 = 3;
const ORBIT: f32 = 48.0;
const MOTES_PER_GUARD: usize = 60;

/// What the guards ride on.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Ring {
    /// The motes gathered towards the next guard.
    motes: usize,
}

/// An orb that circles the ship.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    seat: u8,
}

impl Guard {
    /// How large it is.
    pub const RADIUS: f32 = 6.0;
}

/// A ship starts with enough dust for one guard.
#[system(group = FixedStep, added = Ship)]
fn fit_ring(ship: Entity, commands: &mut Commands) {
    let ring = commands.spawn((Ring { motes: MOTES_PER_GUARD }, placed(Vec2::ZERO), Spin(3.0)));
    commands.set_parent(ring, ship);
}

#[system(group = FixedStep, before = recruit)]
fn hoard(gathered: &mut EventReader<Gathered>, rings: &mut Query<&mut Ring>) {
    let motes = gathered.read().count();
    rings.iter_mut().for_each(|ring| ring.motes = MOTES_PER_GUARD.min(ring.motes + motes));
}

#[system(group = FixedStep)]
fn recruit(
    entity: Entity,
    ring: &mut Ring,
    tree: &Hierarchy,
    guards: &Query<&Guard>,
    commands: &mut Commands,
) {
    let riders = || tree.children(entity).filter_map(|child| guards.get(child));
    let free_seat = (0..SEATS).find(|&seat| riders().all(|guard| guard.seat != seat));
    if let (MOTES_PER_GUARD, Some(seat)) = (ring.motes, free_seat) {
        ring.motes = 0;
        let offset = Vec2::from_angle(TAU * f32::from(seat) / f32::from(SEATS)) * ORBIT;
        let guard = commands.spawn((Guard { seat }, placed(offset)));
        commands.set_parent(guard, entity);
    }
}

#[system(group = Strikes, with = Guard)]
fn parry(
    guard: Entity,
    tree: &Hierarchy,
    transforms: &Query<&LocalTransform>,
    rocks: &mut Rocks,
    commands: &mut Commands,
) {
    if let Some(at) = tree.world_transform(guard, |entity| transforms.get(entity))
        && strike(rocks, [at.place(); 2], Guard::RADIUS)
    {
        commands.despawn(guard);
    }
}
