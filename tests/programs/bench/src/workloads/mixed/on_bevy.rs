//! The game on `bevy_ecs`: slices of each table, without change detection.

use std::iter::zip;

use bevy_ecs::prelude::*;
use common::measure::{Engine, Entry};

use super::game::{self, Bullet};
use crate::components::{Cooldown, Fuse, Health, Poison, Position, Velocity};

#[derive(Component)]
struct Quarry(Entity);

fn chase(mut hunters: Query<(&Position, &mut Velocity, &Quarry)>, all: Query<&Position>) {
    for (positions, mut velocities, quarries) in hunters.contiguous_iter_mut().expect("dense") {
        let rows = zip(positions, velocities.bypass_change_detection()).zip(quarries);
        for ((position, velocity), quarry) in rows {
            game::chase(position, velocity, all.get(quarry.0).expect("walkers never die"));
        }
    }
}

fn fall(mut bullets: Query<&mut Velocity, With<Fuse>>) {
    for mut velocities in bullets.contiguous_iter_mut().expect("dense") {
        velocities.bypass_change_detection().iter_mut().for_each(game::fall);
    }
}

fn travel(mut movers: Query<(&mut Position, &Velocity)>) {
    for (mut positions, velocities) in movers.contiguous_iter_mut().expect("dense") {
        zip(positions.bypass_change_detection(), velocities)
            .for_each(|(position, velocity)| game::travel(position, velocity));
    }
}

fn sicken(mut poisoned: Query<(&mut Health, &Poison)>) {
    for (mut healths, poisons) in poisoned.contiguous_iter_mut().expect("dense") {
        zip(healths.bypass_change_detection(), poisons)
            .for_each(|(health, poison)| game::sicken(health, *poison));
    }
}

fn heal(mut healthy: Query<&mut Health, Without<Poison>>) {
    for mut healths in healthy.contiguous_iter_mut().expect("dense") {
        healths.bypass_change_detection().iter_mut().for_each(game::heal);
    }
}

fn expire(
    world: &mut World,
    bullets: &mut QueryState<(Entity, &mut Fuse)>,
    mut expired: Local<Vec<Entity>>,
) {
    for (ids, mut fuses) in bullets.contiguous_iter_mut(world).expect("dense") {
        for (&bullet, fuse) in zip(ids, fuses.bypass_change_detection()) {
            if game::expire(fuse) {
                expired.push(bullet);
            }
        }
    }
    expired.drain(..).for_each(|bullet| _ = world.despawn(bullet));
}

fn fire(
    world: &mut World,
    towers: &mut QueryState<(&Position, &mut Cooldown)>,
    mut fired: Local<Vec<Bullet>>,
) {
    for (positions, mut cooldowns) in towers.contiguous_iter_mut(world).expect("dense") {
        let rows = zip(positions, cooldowns.bypass_change_detection());
        fired.extend(rows.filter_map(|(position, cooldown)| game::fire(position, cooldown)));
    }
    world.spawn_batch(fired.drain(..));
}

pub fn entry() -> Entry {
    let mut world = World::new();
    let walkers: Vec<_> = world.spawn_batch(game::walkers()).collect();
    world.spawn_batch(game::poisoned());
    world.spawn_batch(game::hunters(&walkers, Quarry));
    world.spawn_batch(game::towers());
    world.spawn_batch(game::bullets());
    world.spawn_batch(game::rocks());
    let mut schedule = Schedule::default();
    schedule.add_systems((chase, fall, travel, sicken, heal, expire, fire).chain());
    let tick = move |world: &mut World| {
        schedule.run(world);
        // Otherwise the record of removed components grows for ever.
        world.clear_trackers();
    };
    Entry::new(Engine::Bevy, world, tick, game::checksum)
}
