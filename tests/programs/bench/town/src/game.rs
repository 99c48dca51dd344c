//! The town's data and rules, which every engine shares.
//!
//! A tenth of the entities are soldiers, who find the nearest enemy and avoid each other. A tenth
//! are citizens, who score 24 options. The rest are crops and sparks, with a few operations each.
//!
//! No rule depends on the order in which neighbours are found, so every way of finding them gives
//! the same checksum.
#![expect(clippy::cast_precision_loss, reason = "counts are far below 2^24")]

use std::array;

use common::checksum::Checksum;
use fastrand::Rng;
use tickwork::glam::Vec2;

const DELTA: f32 = 1.0 / 60.0;
/// How far a soldier sees an enemy.
pub const SIGHT: f32 = 8.0;
/// How near another soldier must be to be avoided.
pub const PERSONAL_SPACE: f32 = 2.0;
/// The area of the map for each soldier.
const AREA: f32 = 4.0;
const NEEDS: usize = 4;
const OPTIONS: usize = 24;

macro_rules! components {
    ($($(#[$doc:meta])* $name:ident $fields:tt;)*) => {$(
        $(#[$doc])*
        #[derive(tickwork::prelude::Component, bevy_ecs::component::Component, Clone, Copy)]
        pub struct $name $fields;
    )*};
}

components! {
    /// Where a soldier is.
    Position(pub Vec2);
    Velocity(Vec2);
    /// The direction of a soldier's patrol.
    Patrol(Vec2);
    /// Where the nearest enemy is.
    Aim(pub Option<Vec2>);
    /// The way out of the crowd.
    Push(Vec2);
    Red();
    Blue();
    Needs([f32; NEEDS]);
    /// The option that a citizen has chosen.
    Choice(u8);
    Growth(f32);
    Soil(f32);
    Harvests(u16);
    /// How far a spark is from where it began.
    Offset(Vec2);
    Drift(Vec2);
    Life(f32);
}

/// The side of the square map.
#[tickwork::singleton(manual)]
#[derive(bevy_ecs::resource::Resource, Clone, Copy)]
pub struct MapSize(pub f32);

/// How much each option relieves each need.
#[tickwork::singleton(manual)]
#[derive(bevy_ecs::resource::Resource, Clone, Copy)]
pub struct Options([[f32; NEEDS]; OPTIONS]);

pub type Soldier<Team> = (Position, Velocity, Patrol, Aim, Push, Team);

/// The town before its first tick. Engines spawn the lists in this order.
pub struct Town {
    pub size: MapSize,
    pub options: Options,
    pub red: Vec<Soldier<Red>>,
    pub blue: Vec<Soldier<Blue>>,
    pub citizens: Vec<(Needs, Choice)>,
    pub crops: Vec<(Growth, Soil, Harvests)>,
    pub sparks: Vec<(Offset, Drift, Life)>,
}

impl Town {
    pub fn new(entities: usize) -> Self {
        let tenth = entities / 10;
        let size = MapSize((tenth as f32 * AREA).sqrt());
        let rng = &mut Rng::with_seed(25);
        Self {
            size,
            options: Options(array::from_fn(|_| array::from_fn(|_| rng.f32()))),
            red: (0..tenth / 2).map(|_| soldier(rng, size, Red())).collect(),
            blue: (0..tenth / 2).map(|_| soldier(rng, size, Blue())).collect(),
            citizens: (0..tenth)
                .map(|_| (Needs(array::from_fn(|_| rng.f32())), Choice(0)))
                .collect(),
            crops: (0..4 * tenth)
                .map(|_| (Growth(rng.f32()), Soil(rng.f32()), Harvests(0)))
                .collect(),
            sparks: (0..4 * tenth)
                .map(|_| (Offset(Vec2::ZERO), Drift(direction(rng)), Life(rng.f32())))
                .collect(),
        }
    }
}

fn direction(rng: &mut Rng) -> Vec2 {
    Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5).normalize_or(Vec2::X)
}

fn soldier<Team>(rng: &mut Rng, size: MapSize, team: Team) -> Soldier<Team> {
    let position = Position(Vec2::new(rng.f32(), rng.f32()) * size.0);
    (position, Velocity(Vec2::ZERO), Patrol(direction(rng)), Aim(None), Push(Vec2::ZERO), team)
}

/// Adds up the pushes of the soldiers within [`PERSONAL_SPACE`], the soldier itself among them.
#[derive(Default)]
pub struct Crowd([i32; 2]);

impl Crowd {
    /// The sum is of integers, and so is the same in any order.
    const STEPS: f32 = 1024.0;

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "it rounds a short distance")]
    pub fn add(&mut self, own: Position, other: Vec2) {
        let away = (own.0 - other) * Self::STEPS;
        self.0 = [self.0[0] + away.x as i32, self.0[1] + away.y as i32];
    }

    #[inline]
    pub fn push(self) -> Push {
        Push(Vec2::new(self.0[0] as f32, self.0[1] as f32) / Self::STEPS)
    }
}

#[inline]
pub fn steer(velocity: &mut Velocity, at: Position, patrol: Patrol, aim: Aim, push: Push) {
    let toward = aim.0.map_or(Vec2::ZERO, |enemy| (enemy - at.0).normalize_or_zero());
    velocity.0 = patrol.0 * 3.0 + toward * 0.5 + push.0 * 0.25;
}

/// A soldier who leaves the map comes back on its other side.
#[inline]
pub fn march(at: &mut Position, velocity: Velocity, size: MapSize) {
    let (moved, size) = (at.0 + velocity.0 * DELTA, Vec2::splat(size.0));
    let moved = Vec2::select(moved.cmplt(Vec2::ZERO), moved + size, moved);
    at.0 = Vec2::select(moved.cmpge(size), moved - size, moved);
}

#[inline]
pub fn crave(needs: &mut Needs) {
    needs.0 = needs.0.map(|need| (need + 0.2 * DELTA).min(1.0));
}

#[inline]
pub fn choose(choice: &mut Choice, needs: &Needs, options: &Options) {
    let mut best = f32::MIN;
    for (index, reliefs) in (0..).zip(&options.0) {
        let left = |need: usize| needs.0[need] * (1.0 - reliefs[need]);
        let score = 1.0 / (1.0 + (0..NEEDS).map(|need| left(need) * left(need)).sum::<f32>());
        if score > best {
            (best, choice.0) = (score, index);
        }
    }
}

#[inline]
pub fn indulge(needs: &mut Needs, choice: Choice, options: &Options) {
    let reliefs = options.0[usize::from(choice.0)];
    needs.0 = array::from_fn(|need| needs.0[need] * (1.0 - reliefs[need] * DELTA));
}

#[inline]
pub fn grow(growth: &mut Growth, soil: Soil, harvests: &mut Harvests) {
    let grown = growth.0 + soil.0 * DELTA;
    let is_ripe = grown >= 1.0;
    growth.0 = if is_ripe { 0.0 } else { grown };
    harvests.0 = harvests.0.wrapping_add(u16::from(is_ripe));
}

#[inline]
pub fn drift(offset: &mut Offset, drift: Drift) {
    offset.0 += drift.0 * DELTA;
}

/// A spark that has burnt out begins again.
#[inline]
pub fn fade(life: &mut Life, offset: &mut Offset) {
    let left = life.0 - DELTA;
    (life.0, offset.0) = if left > 0.0 { (left, offset.0) } else { (1.0, Vec2::ZERO) };
}

pub fn checksum<'a>(
    soldiers: impl Iterator<Item = (&'a Position, &'a Velocity)>,
    citizens: impl Iterator<Item = (&'a Needs, &'a Choice)>,
    crops: impl Iterator<Item = (&'a Growth, &'a Harvests)>,
    sparks: impl Iterator<Item = (&'a Offset, &'a Life)>,
) -> Checksum {
    let soldiers = soldiers.map(|(at, velocity)| [at.0.x, at.0.y, velocity.0.x, velocity.0.y]);
    let citizens = citizens.map(|(needs, choice)| needs.0.into_iter().chain([choice.0.into()]));
    Checksum::of(soldiers)
        .then(Checksum::of(citizens))
        .then(Checksum::of(crops.map(|(growth, harvests)| [growth.0, harvests.0.into()])))
        .then(Checksum::of(sparks.map(|(offset, life)| [offset.0.x, offset.0.y, life.0])))
}
