//! Motes that swirl round the arena until a ship draws them in.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::dice::Dice;
use crate::motion::{ARENA_RADIUS, Flat};
use crate::ship::Ship;

/// Radians a second.
const SWIRL: f32 = 0.05;
const PULL_RANGE: f32 = 110.0;
const PULL_SPEED: f32 = 420.0;
const GATHER_RANGE: f32 = 14.0;

/// How many motes there are.
#[singleton]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dustiness(pub u32);

impl Default for Dustiness {
    fn default() -> Self {
        Self(900)
    }
}

/// A speck of dust. It needs no rotation or scale, so in place of a transform it derives `Lerp`.
#[derive(Component, Lerp, Clone, Debug, Serialize, Deserialize)]
pub struct Mote {
    /// Where it is.
    pub place: Vec2,
    /// How hard the ship pulls on it, from 0 to 1.
    pub glow: f32,
}

impl Mote {
    fn anywhere(dice: &mut Dice) -> Self {
        Self { place: dice.point_within(ARENA_RADIUS), glow: 0.0 }
    }
}

/// This mote has reached the ship.
#[derive(Event, Clone, Debug, Serialize, Deserialize)]
pub struct Gathered(Entity);

#[system(group = Startup)]
fn scatter(dustiness: &Dustiness, dice: &mut Dice, commands: &mut Commands) {
    for _ in 0..dustiness.0 {
        commands.spawn(Mote::anywhere(dice));
    }
}

/// It takes whole chunks, so what all motes share is worked out once. Given enough of them it runs
/// on several threads, and the events still come in the order of the rows.
#[system(group = Physics, last, parallel)]
fn swirl(
    entities: &[Entity],
    motes: &mut [Mote],
    ships: &Query<&LocalTransform, With<Ship>>,
    time: &EcsTime,
    gathered: &mut EventWriter<Gathered>,
) {
    let turn = Vec2::from_angle(SWIRL * time.delta());
    let ships: Vec<_> = ships.iter().map(Flat::place).collect();
    for (&entity, mote) in entities.iter().zip(motes) {
        mote.place = turn.rotate(mote.place);
        let distances = ships.iter().map(|&ship| (ship.distance(mote.place), ship));
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
        let distance = nearest.map_or(f32::INFINITY, |(distance, _)| distance);
        mote.glow = (1.0 - distance / PULL_RANGE).max(0.0);
        if distance < GATHER_RANGE {
            gathered.send(Gathered(entity));
        } else if let Some((_, ship)) = nearest.filter(|_| mote.glow > 0.0) {
            mote.place = mote.place.move_towards(ship, mote.glow * PULL_SPEED * time.delta());
        }
    }
}

#[system(group = Contacts)]
fn replenish(gathered: &mut EventReader<Gathered>, dice: &mut Dice, commands: &mut Commands) {
    for Gathered(mote) in gathered.read() {
        commands.teleport(mote, Mote::anywhere(dice));
    }
}
