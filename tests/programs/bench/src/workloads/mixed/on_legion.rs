//! The game on legion, through `for_each_mut`, which loops over the slices of each table.

use common::measure::{Engine, Entry};
use legion::{Entity, EntityStore, IntoQuery, World, component};

use super::game;
use crate::components::{Cooldown, Fuse, Health, Poison, Position, Velocity};

struct Quarry(Entity);

pub fn entry() -> Entry {
    let mut world = World::default();
    let walkers = world.extend(game::walkers()).to_vec();
    world.extend(game::poisoned());
    world.extend(game::hunters(&walkers, Quarry));
    world.extend(game::towers());
    world.extend(game::bullets());
    world.extend(game::rocks());

    let mut hunters = <(&Position, &mut Velocity, &Quarry)>::query();
    let mut falling = <&mut Velocity>::query().filter(component::<Fuse>());
    let mut movers = <(&mut Position, &Velocity)>::query();
    let mut poisoned = <(&mut Health, &Poison)>::query();
    let mut healthy = <&mut Health>::query().filter(!component::<Poison>());
    let mut bullets = <(Entity, &mut Fuse)>::query();
    let mut towers = <(&Position, &mut Cooldown)>::query();
    let (mut expired, mut fired) = (Vec::new(), Vec::new());
    let tick = move |world: &mut World| {
        let (mut ours, rest) = world.split_for_query(&hunters);
        hunters.for_each_mut(&mut ours, |(position, velocity, quarry)| {
            let quarry = rest.entry_ref(quarry.0).expect("walkers never die");
            game::chase(position, velocity, quarry.get_component().expect("it has a position"));
        });
        falling.for_each_mut(world, game::fall);
        movers.for_each_mut(world, |(position, velocity)| game::travel(position, velocity));
        poisoned.for_each_mut(world, |(health, poison)| game::sicken(health, *poison));
        healthy.for_each_mut(world, game::heal);

        bullets.for_each_mut(world, |(&bullet, fuse)| {
            expired.extend(game::expire(fuse).then_some(bullet));
        });
        expired.drain(..).for_each(|bullet| _ = world.remove(bullet));

        towers.for_each_mut(world, |(position, cooldown)| {
            fired.extend(game::fire(position, cooldown));
        });
        world.extend(fired.drain(..));
    };
    Entry::new(Engine::Legion, world, tick, game::checksum)
}
