//! The game on hecs. There are few tables, so a prepared query would save nothing.

use common::measure::{Engine, Entry};
use hecs::{Entity, With, Without, World};

use super::game;
use crate::components::{Cooldown, Fuse, Health, Poison, Position, Velocity};

struct Quarry(Entity);

fn chase(world: &World) {
    let all = world.view::<&Position>();
    let mut hunters = world.query::<(&Position, &mut Velocity, &Quarry)>();
    hunters.iter().for_each(|(position, velocity, quarry)| {
        game::chase(position, velocity, all.get(quarry.0).expect("walkers never die"));
    });
}

pub fn entry() -> Entry {
    let mut world = World::new();
    let walkers: Vec<_> = world.spawn_batch(game::walkers()).collect();
    world.spawn_batch(game::poisoned());
    world.spawn_batch(game::hunters(&walkers, Quarry));
    world.spawn_batch(game::towers());
    world.spawn_batch(game::bullets());
    world.spawn_batch(game::rocks());
    let (mut expired, mut fired) = (Vec::new(), Vec::new());
    let tick = move |world: &mut World| {
        chase(world);
        world.query_mut::<With<&mut Velocity, &Fuse>>().into_iter().for_each(game::fall);
        let movers = world.query_mut::<(&mut Position, &Velocity)>().into_iter();
        movers.for_each(|(position, velocity)| game::travel(position, velocity));
        let poisoned = world.query_mut::<(&mut Health, &Poison)>().into_iter();
        poisoned.for_each(|(health, poison)| game::sicken(health, *poison));
        world.query_mut::<Without<&mut Health, &Poison>>().into_iter().for_each(game::heal);

        let bullets = world.query_mut::<(Entity, &mut Fuse)>().into_iter();
        bullets.for_each(|(bullet, fuse)| expired.extend(game::expire(fuse).then_some(bullet)));
        expired.drain(..).for_each(|bullet| _ = world.despawn(bullet));

        let towers = world.query_mut::<(&Position, &mut Cooldown)>().into_iter();
        towers.for_each(|(position, cooldown)| fired.extend(game::fire(position, cooldown)));
        world.spawn_batch(fired.drain(..));
    };
    Entry::new(Engine::Hecs, world, tick, game::checksum)
}
