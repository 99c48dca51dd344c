//! The cheapest loops: over one long table, and over many short ones.

use bevy_ecs::change_detection::DetectChangesMut;
use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use legion::IntoQuery;
use shipyard::{IntoIter, View, ViewMut};
use tickwork::glam::Vec3;
use tickwork::prelude::*;

use super::app_of;
use crate::column::Column;
use crate::components::{Health, Marker, Position, Velocity, number};
use crate::raw::widest;

fn movers(count: usize) -> impl ExactSizeIterator<Item = (Position, Velocity)> {
    (0..count).map(|row| (Position(Vec3::ZERO), Velocity(Vec3::new(1.0, 0.5, number(row)))))
}

#[inline]
pub fn move_chunk(positions: &mut [Position], velocities: &[Velocity]) {
    for (position, velocity) in positions.iter_mut().zip(velocities) {
        position.0 += velocity.0;
    }
}

pub fn positions(world: &mut impl Column<Position>) -> Checksum {
    Checksum::of_vectors(world.column().into_iter().map(|position| position.0))
}

#[system(group = FixedStep)]
pub fn move_row(position: &mut Position, velocity: &Velocity) {
    position.0 += velocity.0;
}

/// `position += velocity` over one table.
pub fn one_table(count: usize) -> Vec<Entry> {
    let mut app = app_of::<move_row>();
    app.world_mut().spawn_batch(movers(count));

    let mut bevy = bevy_ecs::world::World::new();
    bevy.spawn_batch(movers(count));
    let mut query = bevy.query::<(&mut Position, &Velocity)>();
    let on_bevy = move |world: &mut bevy_ecs::world::World| {
        for (mut positions, velocities) in query.contiguous_iter_mut(world).expect("dense") {
            move_chunk(positions.bypass_change_detection(), velocities);
        }
    };

    let mut hecs = hecs::World::new();
    hecs.spawn_batch(movers(count));
    let mut query = hecs::PreparedQuery::<(&mut Position, &Velocity)>::new();
    let on_hecs = move |world: &mut hecs::World| {
        query.query_mut(world).for_each(|(position, velocity)| position.0 += velocity.0);
    };

    let mut legion = legion::World::default();
    legion.extend(movers(count));
    let mut query = <(&mut Position, &Velocity)>::query();
    let on_legion = move |world: &mut legion::World| {
        for chunk in query.iter_chunks_mut(world) {
            let (positions, velocities) = chunk.into_components();
            move_chunk(positions, velocities);
        }
    };

    let mut shipyard = shipyard::World::new();
    shipyard.bulk_add_entity(movers(count));
    let on_shipyard = |world: &mut shipyard::World| {
        world.run(|mut positions: ViewMut<Position>, velocities: View<Velocity>| {
            let rows = (&mut positions, &velocities).iter();
            rows.for_each(|(position, velocity)| position.0 += velocity.0);
        });
    };

    let (arrays, velocities): (Vec<_>, Vec<_>) = movers(count).unzip();
    vec![
        Entry::new(Engine::Tickwork, app, |app| app.step(1), positions),
        Entry::new(Engine::Bevy, bevy, on_bevy, positions),
        Entry::new(Engine::Hecs, hecs, on_hecs, positions),
        Entry::new(Engine::Legion, legion, on_legion, positions),
        Entry::new(Engine::Shipyard, shipyard, on_shipyard, positions),
        Entry::new(
            Engine::Arrays,
            arrays,
            move |positions| widest(|| move_chunk(positions, &velocities)),
            positions,
        ),
    ]
}

pub const TABLES: usize = 26;
pub const ROWS: usize = 20;

/// Changes a float at every run, and takes half a billion runs to overflow it.
pub const GROWTH: f32 = 1.0 + f32::EPSILON;

fn marked<const N: usize>() -> impl ExactSizeIterator<Item = (Health, Marker<N>)> {
    (0..ROWS).map(|row| (Health(number(N * ROWS + row)), Marker))
}

/// Calls a world's method of batch spawning once for each table.
macro_rules! fill_tables {
    ($world:ident.$spawn:ident) => {
        fill_tables!($world.$spawn: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    ($world:ident.$spawn:ident: $($table:literal)*) => {
        $($world.$spawn(marked::<$table>());)*
    };
}

#[inline]
fn grow_chunk(chunk: &mut [Health]) {
    for health in chunk {
        health.0 *= GROWTH;
    }
}

pub fn healths(world: &mut impl Column<Health>) -> Checksum {
    Checksum::of(world.column().into_iter().map(|health| [health.0]))
}

/// One pass is too short to tell from the rest of a tick, so a run is this many.
pub const PASSES: usize = 100;

#[group(parent = FixedStep, repeat = 100)]
struct Passes;

#[system(group = Passes)]
fn grow_repeatedly(health: &mut Health) {
    health.0 *= GROWTH;
}

#[system(group = FixedStep)]
fn grow_once(health: &mut Health) {
    health.0 *= GROWTH;
}

fn repeat<W>(passes: usize, mut pass: impl FnMut(&mut W)) -> impl FnMut(&mut W) {
    move |world| (0..passes).for_each(|_| pass(std::hint::black_box(world)))
}

/// The cost of the passes alone.
pub fn many_tables_repeated() -> Vec<Entry> {
    many_tables(app_of::<grow_repeatedly>(), PASSES)
}

/// The cost of one pass and of the tick around it.
pub fn many_tables_once() -> Vec<Entry> {
    many_tables(app_of::<grow_once>(), 1)
}

/// One float multiplied, in each row of many short tables. A tick of `app` makes `passes` passes.
fn many_tables(mut app: App, passes: usize) -> Vec<Entry> {
    let world = app.world_mut();
    fill_tables!(world.spawn_batch);

    let bevy = || {
        let mut world = bevy_ecs::world::World::new();
        fill_tables!(world.spawn_batch);
        let query = world.query::<&mut Health>();
        (world, query)
    };
    let (bevy_by_chunk, mut query) = bevy();
    let on_bevy_by_chunk = move |world: &mut bevy_ecs::world::World| {
        for mut chunk in query.contiguous_iter_mut(world).expect("dense") {
            grow_chunk(chunk.bypass_change_detection());
        }
    };
    let (bevy_by_row, mut query) = bevy();
    let on_bevy_by_row = move |world: &mut bevy_ecs::world::World| {
        query.iter_mut(world).for_each(|mut health| health.bypass_change_detection().0 *= GROWTH);
    };

    let mut hecs = hecs::World::new();
    fill_tables!(hecs.spawn_batch);
    let mut query = hecs::PreparedQuery::<&mut Health>::new();
    let on_hecs = move |world: &mut hecs::World| {
        query.query_mut(world).for_each(|health| health.0 *= GROWTH);
    };

    let mut legion = legion::World::default();
    fill_tables!(legion.extend);
    let mut query = <&mut Health>::query();
    let on_legion = move |world: &mut legion::World| {
        query.iter_chunks_mut(world).for_each(|chunk| grow_chunk(chunk.into_components()));
    };

    let mut shipyard = shipyard::World::new();
    fill_tables!(shipyard.bulk_add_entity);
    let on_shipyard = |world: &mut shipyard::World| {
        world.run(|mut all: ViewMut<Health>| (&mut all).iter().for_each(|one| one.0 *= GROWTH));
    };

    let all: Vec<_> = (0..TABLES * ROWS).map(|row| Health(number(row))).collect();
    vec![
        Entry::new(Engine::Tickwork, app, |app| app.step(1), healths),
        Entry::new(Engine::Bevy, bevy_by_chunk, repeat(passes, on_bevy_by_chunk), healths),
        Entry::new(Engine::Bevy, bevy_by_row, repeat(passes, on_bevy_by_row), healths),
        Entry::new(Engine::Hecs, hecs, repeat(passes, on_hecs), healths),
        Entry::new(Engine::Legion, legion, repeat(passes, on_legion), healths),
        Entry::new(Engine::Shipyard, shipyard, repeat(passes, on_shipyard), healths),
        Entry::new(
            Engine::Arrays,
            all.chunks(ROWS).map(<[_]>::to_vec).collect::<Vec<_>>(),
            repeat(passes, |tables: &mut Vec<Vec<_>>| {
                widest(|| tables.iter_mut().for_each(|table| grow_chunk(table)));
            }),
            |tables| healths(&mut tables.concat()),
        ),
    ]
}
