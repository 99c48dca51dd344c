//! The game on shipyard, without tracking.

#![expect(clippy::needless_pass_by_value, reason = "a system takes its parameters by value")]

use common::measure::{Engine, Entry};
use shipyard::{Component, EntityId, Get, IntoIter, View, ViewMut, World};

use super::game;
use crate::components::{Cooldown, Fuse, Health, Poison, Position, Velocity};

#[derive(Component)]
struct Quarry(EntityId);

fn chase(positions: View<Position>, mut velocities: ViewMut<Velocity>, quarries: View<Quarry>) {
    (&positions, &mut velocities, &quarries).iter().for_each(|(position, velocity, quarry)| {
        game::chase(position, velocity, positions.get(quarry.0).expect("walkers never die"));
    });
}

fn fall(mut velocities: ViewMut<Velocity>, fuses: View<Fuse>) {
    (&mut velocities, &fuses).iter().for_each(|(velocity, _)| game::fall(velocity));
}

fn travel(mut positions: ViewMut<Position>, velocities: View<Velocity>) {
    let movers = (&mut positions, &velocities).iter();
    movers.for_each(|(position, velocity)| game::travel(position, velocity));
}

fn sicken(mut healths: ViewMut<Health>, poisons: View<Poison>) {
    (&mut healths, &poisons).iter().for_each(|(health, poison)| game::sicken(health, *poison));
}

fn heal(mut healths: ViewMut<Health>, poisons: View<Poison>) {
    (&mut healths, !&poisons).iter().for_each(|(health, ())| game::heal(health));
}

pub fn entry() -> Entry {
    let mut world = World::new();
    let walkers: Vec<_> = world.bulk_add_entity(game::walkers()).collect();
    world.bulk_add_entity(game::poisoned());
    world.bulk_add_entity(game::hunters(&walkers, Quarry));
    world.bulk_add_entity(game::towers());
    world.bulk_add_entity(game::bullets());
    world.bulk_add_entity(game::rocks());
    let (mut expired, mut fired) = (Vec::new(), Vec::new());
    let tick = move |world: &mut World| {
        world.run(chase);
        world.run(fall);
        world.run(travel);
        world.run(sicken);
        world.run(heal);

        world.run(|mut fuses: ViewMut<Fuse>| {
            let bullets = (&mut fuses).iter().with_id();
            bullets.for_each(|(bullet, fuse)| expired.extend(game::expire(fuse).then_some(bullet)));
        });
        expired.drain(..).for_each(|bullet| _ = world.delete_entity(bullet));

        world.run(|positions: View<Position>, mut cooldowns: ViewMut<Cooldown>| {
            let towers = (&positions, &mut cooldowns).iter();
            towers.for_each(|(position, cooldown)| fired.extend(game::fire(position, cooldown)));
        });
        // `bulk_add_entity` never reuses an id, so the sparse arrays would grow with every tick.
        fired.drain(..).for_each(|bullet| _ = world.add_entity(bullet));
    };
    Entry::new(Engine::Shipyard, world, tick, game::checksum)
}
