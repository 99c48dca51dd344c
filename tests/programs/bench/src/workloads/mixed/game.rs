//! The entities and the rules, which are the same on every engine.

use common::bodies::{self, STEP};
use common::checksum::Checksum;
use fastrand::Rng;
use tickwork::glam::Vec3;

use crate::column::Column;
use crate::components::{Cooldown, Fuse, Health, Poison, Position, Velocity};

pub const COUNT: usize = 100_000;

/// In ticks. 10,000 towers fire 1,000 bullets a tick, and so keep 30,000 in the air.
const RELOAD_TIME: u32 = 10;
const BULLET_LIFE: u32 = 30;

pub type Bullet = (Position, Velocity, Fuse);

fn movers(count: usize) -> impl ExactSizeIterator<Item = (Position, Velocity)> {
    bodies::random(count).map(|body| (Position(body.at.position * 100.0), Velocity(body.velocity)))
}

/// Counts from 1 to `period` again and again, so that as many timers run out in each tick.
fn staggered(period: u32) -> impl FnMut() -> u32 {
    let mut last = 0;
    move || {
        last = last % period + 1;
        last
    }
}

pub fn walkers() -> impl ExactSizeIterator<Item = (Position, Velocity, Health)> {
    movers(30_000).map(|(position, velocity)| (position, velocity, Health(50.0)))
}

pub fn poisoned() -> impl ExactSizeIterator<Item = (Position, Velocity, Health, Poison)> {
    movers(10_000).map(|(position, velocity)| (position, velocity, Health(90.0), Poison(0.5)))
}

/// Each chases one of `walkers`, whose id `quarry` wraps in the engine's own component.
pub fn hunters<E: Copy, Q>(
    walkers: &[E],
    quarry: fn(E) -> Q,
) -> impl ExactSizeIterator<Item = (Position, Velocity, Health, Q)> {
    let mut rng = Rng::with_seed(3);
    movers(10_000).map(move |(position, velocity)| {
        (position, velocity, Health(70.0), quarry(walkers[rng.usize(..walkers.len())]))
    })
}

pub fn towers() -> impl ExactSizeIterator<Item = (Position, Health, Cooldown)> {
    let mut ticks = staggered(RELOAD_TIME);
    movers(10_000).map(move |(position, _)| (position, Health(200.0), Cooldown(ticks())))
}

pub fn bullets() -> impl ExactSizeIterator<Item = Bullet> {
    let mut ticks = staggered(BULLET_LIFE);
    movers(30_000).map(move |(position, velocity)| (position, velocity, Fuse(ticks())))
}

pub fn rocks() -> impl ExactSizeIterator<Item = (Position,)> {
    movers(10_000).map(|(position, _)| (position,))
}

// The seven systems, for one entity each, in the order in which they run.

#[inline]
pub fn chase(position: &Position, velocity: &mut Velocity, quarry: &Position) {
    velocity.0 = (quarry.0 - position.0).normalize_or_zero() * 2.0;
}

/// For bullets only.
#[inline]
pub fn fall(velocity: &mut Velocity) {
    velocity.0.y -= 9.8 * STEP;
}

#[inline]
pub fn travel(position: &mut Position, velocity: &Velocity) {
    position.0 += velocity.0 * STEP;
}

#[inline]
pub fn sicken(health: &mut Health, poison: Poison) {
    health.0 -= poison.0 * STEP;
}

/// For whatever is not poisoned.
#[inline]
pub fn heal(health: &mut Health) {
    health.0 = (health.0 + STEP).min(10_000.0);
}

/// Whether the bullet is to be despawned.
#[inline]
pub fn expire(fuse: &mut Fuse) -> bool {
    fuse.0 -= 1;
    fuse.0 == 0
}

/// The bullet to spawn, if the tower has reloaded.
#[inline]
pub fn fire(position: &Position, cooldown: &mut Cooldown) -> Option<Bullet> {
    cooldown.0 -= 1;
    (cooldown.0 == 0).then(|| {
        cooldown.0 = RELOAD_TIME;
        (*position, Velocity(Vec3::new(20.0, 5.0, 0.0)), Fuse(BULLET_LIFE))
    })
}

pub fn checksum<W>(world: &mut W) -> Checksum
where
    W: Column<Position> + Column<Velocity> + Column<Health> + Column<Fuse> + Column<Cooldown>,
{
    let positions: Vec<Position> = world.column();
    assert_eq!(positions.len(), COUNT, "as many are spawned as are despawned");
    let fuses = world.column().into_iter().map(|Fuse(ticks)| u64::from(ticks)).sum();
    let cooldowns = world.column().into_iter().map(|Cooldown(ticks)| u64::from(ticks)).sum();
    Checksum::of_vectors(positions.into_iter().map(|Position(vector)| vector))
        .then(Checksum::of_vectors(world.column().into_iter().map(|Velocity(vector)| vector)))
        .then(Checksum::of(world.column().into_iter().map(|Health(health)| [health])))
        .then(Checksum::exactly(fuses))
        .then(Checksum::exactly(cooldowns))
}
