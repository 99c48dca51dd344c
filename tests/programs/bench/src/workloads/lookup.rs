//! Reading one component of every entity, by id, in a random order.

use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use fastrand::Rng;
use legion::EntityStore;
use shipyard::{Get, View};
use tickwork::glam::Vec3;
use tickwork::prelude::*;

use super::app_of;
use crate::components::{Position, Velocity, number};

pub const COUNT: usize = 100_000;

fn rows() -> impl ExactSizeIterator<Item = (Position, Velocity)> {
    (0..COUNT).map(|row| (Position(Vec3::splat(number(row))), Velocity(Vec3::X)))
}

fn shuffled<E>(mut entities: Vec<E>) -> Vec<E> {
    Rng::with_seed(7).shuffle(&mut entities);
    entities
}

#[inline]
fn total<E: Copy>(entities: &[E], mut get: impl FnMut(E) -> Option<Position>) -> u64 {
    entities.iter().map(|&entity| u64::from(get(entity).expect("alive").0.x.to_bits())).sum()
}

fn entry<W: 'static, E: 'static>(
    engine: Engine,
    (world, entities): (W, Vec<E>),
    mut read: impl FnMut(&mut W, &[E]) -> u64 + 'static,
) -> Entry {
    let entities = shuffled(entities);
    Entry::new(
        engine,
        (world, 0_u64),
        move |(world, sum)| *sum = sum.wrapping_add(read(world, &entities)),
        |(_, sum)| Checksum::exactly(*sum),
    )
}

#[singleton]
#[derive(Default)]
struct Errand {
    entities: Vec<Entity>,
    sum: u64,
}

#[system(group = FixedStep)]
fn look_up(errand: &mut Errand, positions: &Query<&Position>) {
    let sum = total(&errand.entities, |entity| positions.get(entity).copied());
    errand.sum = errand.sum.wrapping_add(sum);
}

fn on_tickwork() -> Entry {
    let mut app = app_of::<look_up>();
    let entities = shuffled(app.world_mut().spawn_batch(rows()));
    app.world_mut().set_singleton(Errand { entities, sum: 0 });
    let checksum = |app: &mut App| Checksum::exactly(app.world().singleton::<Errand>().sum);
    Entry::new(Engine::Tickwork, app, |app| app.step(1), checksum)
}

pub fn entries() -> Vec<Entry> {
    let mut bevy = bevy_ecs::world::World::new();
    let bevy_entities = bevy.spawn_batch(rows()).collect();
    let mut bevy_query = bevy.query::<&Position>();
    let mut hecs = hecs::World::new();
    let hecs_entities = hecs.spawn_batch(rows()).collect();
    let mut legion = legion::World::default();
    let legion_entities = legion.extend(rows()).to_vec();
    let mut shipyard = shipyard::World::new();
    let shipyard_entities = shipyard.bulk_add_entity(rows()).collect();
    // A generation and a row for each id: the least that can tell a stale id from a live one.
    let slots: Vec<(u32, u32)> = (0..).zip(rows()).map(|(row, _)| (1, row)).collect();
    let ids = slots.clone();
    let positions: Vec<_> = rows().map(|row| row.0).collect();
    vec![
        on_tickwork(),
        entry(Engine::Bevy, (bevy, bevy_entities), move |world, entities| {
            let query = bevy_query.query(world);
            total(entities, |entity| query.get(entity).ok().copied())
        }),
        entry(Engine::Hecs, (hecs, hecs_entities), |world, entities| {
            let view = world.view_mut::<&Position>();
            total(entities, |entity| view.get(entity).copied())
        }),
        entry(Engine::Legion, (legion, legion_entities), |world, entities| {
            total(entities, |entity| world.entry_ref(entity).ok()?.into_component().ok().copied())
        }),
        entry(Engine::Shipyard, (shipyard, shipyard_entities), |world, entities| {
            world.run(|view: View<Position>| {
                total(entities, |entity| view.get(entity).ok().copied())
            })
        }),
        entry(Engine::Arrays, ((slots, positions), ids), |(slots, positions), ids| {
            total(ids, |(generation, index)| {
                let &(_, row) = slots.get(index as usize).filter(|slot| slot.0 == generation)?;
                positions.get(row as usize).copied()
            })
        }),
    ]
}
