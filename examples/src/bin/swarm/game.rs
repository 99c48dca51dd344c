//! The game: bees hatch, circle the hive, and die of old age.

use tickwork::glam::{Quat, Vec3};
use tickwork::prelude::*;

/// The hive's pull on a bee, per unit of distance.
const PULL: f32 = 4.0;

#[derive(Component, Clone)]
struct Velocity(Vec3);

#[derive(Component, Clone)]
struct Life(Timer);

#[singleton(manual)]
#[derive(Clone)]
pub struct Hive {
    size: u64,
    pub hatched: u64,
    pub died: u64,
    random: fastrand::Rng,
}

impl Hive {
    pub fn new(size: u64) -> Self {
        Self { size, hatched: 0, died: 0, random: fastrand::Rng::with_seed(1) }
    }

    /// Hatches bees until it is full.
    fn refill(&mut self, commands: &mut Commands) {
        while self.hatched - self.died < self.size {
            let mut vector = || Vec3::from([(); 3].map(|()| 20.0 * self.random.f32() - 10.0));
            let transform = LocalTransform { position: vector(), ..LocalTransform::IDENTITY };
            let velocity = Velocity(vector());
            let life = Life(Timer::once(1.0 + 9.0 * self.random.f64()));
            commands.spawn((transform, velocity, life));
            self.hatched += 1;
        }
    }
}

#[system(group = Startup)]
fn populate(hive: &mut Hive, commands: &mut Commands) {
    hive.refill(commands);
}

#[group(parent = FixedStep)]
struct Flight;

#[system(group = Flight, before = fly)]
fn steer(velocity: &mut Velocity, transform: &LocalTransform, time: &EcsTime) {
    velocity.0 -= transform.position * PULL * time.delta();
}

#[system(group = Flight)]
fn fly(transform: &mut LocalTransform, velocity: &Velocity, time: &EcsTime) {
    let turn = Quat::from_xyzw(0.0, time.delta(), 0.0, 1.0);
    transform.position += velocity.0 * time.delta();
    transform.rotation = (turn * transform.rotation).normalize();
}

#[system(group = FixedStep, after = Flight)]
fn age(bee: Entity, life: &mut Life, time: &EcsTime, hive: &mut Hive, commands: &mut Commands) {
    if life.0.tick(time).fired() {
        commands.despawn(bee);
        hive.died += 1;
    }
}

#[system(group = FixedStep, after = age)]
fn hatch(hive: &mut Hive, commands: &mut Commands) {
    hive.refill(commands);
}
