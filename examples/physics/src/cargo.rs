//! What the drones build with. It falls from the sky onto the barge, and is lost in the sea.

use serde::{Deserialize, Serialize};
use tickwork::glam::{Vec2, vec2};
use tickwork::physics2d::{Body, Collider, Joint, Layers, Material, Velocity};
use tickwork::prelude::*;

use self::Cargo::{Barrel, Chest, Crate, Plank};
use crate::drones::Drone;
use crate::harbour::INTANGIBLE;

/// The layer that a drone's hook looks on.
pub const CARGO_LAYER: u32 = 1 << 1;
/// Cargo within this distance of the middle is on the barge, or over it.
pub const BARGE_REACH: f32 = 5.5;

/// Deliveries pause while the barge has this much.
const FULL_BARGE: usize = 8;
const DELIVERY_SECONDS: f32 = 2.0;
/// A piece that has lain on the barge for so long is thrown overboard, to make room.
const UNCLAIMED_SECONDS: f32 = 25.0;
/// What comes, and at which x. The two lengths have no common factor, so the pairs vary.
const MANIFEST: [Cargo; 7] = [Crate, Barrel, Chest, Crate, Plank, Crate, Chest];
const CHUTES: [f32; 6] = [1.4, -1.4, 3.3, -3.3, 2.6, -2.6];

/// A thing that a drone can lift.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cargo {
    /// A cube of a metre.
    Crate,
    /// Wider and lower than a crate, so it makes a better base.
    Chest,
    /// Flat, or very tall for whoever can stand it on its end.
    Plank,
    /// It rolls and bounces, so it is best thrown at the other tower.
    Barrel,
}

impl Cargo {
    /// Half of its width and of its height, before it is turned.
    pub fn half_size(self) -> Vec2 {
        match self {
            Crate => vec2(0.5, 0.5),
            Chest => vec2(0.75, 0.4),
            Plank => vec2(1.1, 0.16),
            Barrel => vec2(0.42, 0.42),
        }
    }

    /// How far it reaches above and below its centre when it is turned by `rotation`.
    pub fn half_height(self, rotation: f32) -> f32 {
        let Vec2 { x: cos, y: sin } = Vec2::from_angle(if self == Barrel { 0.0 } else { rotation });
        self.half_size().dot(vec2(sin, cos).abs())
    }

    /// All the components of such a piece.
    pub fn at(self, position: Vec2) -> impl Bundle {
        let Vec2 { x, y } = self.half_size();
        let (shape, restitution) = match self {
            Barrel => (Collider::ball(x), 0.5),
            _ => (Collider::cuboid(x, y), 0.0),
        };
        let material = Material { friction: 0.9, restitution, ..Material::default() };
        let layers = Layers { member_of: CARGO_LAYER, ..Layers::default() };
        let body = (Transform2d::from_position(position), Body::Dynamic, shape, material, layers);
        (self, Unclaimed(Timer::once(UNCLAIMED_SECONDS)), body)
    }
}

/// It runs while its piece is on the barge, and on no rope.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Unclaimed(Timer);

/// Blows a piece into the air, from where it falls through everything into the sea.
pub fn discard(piece: Entity, sideways: f32, commands: &mut Commands) {
    let blast = Velocity { linear: vec2(sideways, 8.0), angular: -3.0 * sideways };
    commands.insert(piece, (blast, INTANGIBLE));
}

/// A piece of cargo has sunk at this x.
#[derive(Event, Clone)]
#[event(transient)]
pub struct Splash(pub f32);

#[singleton]
#[derive(Clone, Serialize, Deserialize)]
struct Deliveries {
    next: Timer,
    made: u32,
}

impl Default for Deliveries {
    fn default() -> Self {
        Self { next: Timer::repeating(DELIVERY_SECONDS), made: 0 }
    }
}

/// The crate lands on the seesaw, and flings the barrel.
#[system(group = Startup)]
fn load_barge(commands: &mut Commands) {
    commands.spawn(Barrel.at(vec2(-1.3, 1.9)));
    commands.spawn(Crate.at(vec2(1.4, 9.0)));
    commands.spawn(Chest.at(vec2(3.5, 2.0)));
    commands.spawn(Plank.at(vec2(-3.4, 3.0)));
    commands.spawn(Crate.at(vec2(-3.2, 5.0)));
}

#[system(group = FixedStep)]
fn deliver(
    deliveries: &mut Deliveries,
    cargo: &Query<&Transform2d, With<Cargo>>,
    time: &EcsTime,
    commands: &mut Commands,
) {
    let on_barge = cargo.iter().filter(|at| at.position.x.abs() < BARGE_REACH);
    if deliveries.next.tick(time).fired() && on_barge.count() < FULL_BARGE {
        let turn = deliveries.made as usize;
        commands.spawn(MANIFEST[turn % MANIFEST.len()].at(vec2(CHUTES[turn % CHUTES.len()], 14.5)));
        deliveries.made += 1;
    }
}

#[system(group = Contacts)]
fn make_room(
    piece: Entity,
    unclaimed: &mut Unclaimed,
    at: &Transform2d,
    ropes: &Query<&Joint, With<Drone>>,
    time: &EcsTime,
    commands: &mut Commands,
) {
    if at.position.x.abs() >= BARGE_REACH || ropes.iter().any(|rope| rope.other == Some(piece)) {
        unclaimed.0.reset();
    } else if unclaimed.0.tick(time).fired() {
        discard(piece, -0.3 * at.position.x, commands);
    }
}

#[system(group = Contacts, with = Cargo)]
fn sink(
    piece: Entity,
    at: &Transform2d,
    splashes: &mut EventWriter<Splash>,
    commands: &mut Commands,
) {
    if at.position.y < -0.8 {
        splashes.send(Splash(at.position.x));
        commands.despawn(piece);
    }
}
