//! Whether the number of tables costs more than the rows in them.

use common::measure::{Engine, Entry};
use tickwork::glam::Vec3;
use tickwork::prelude::*;

use super::app_of;
use super::iterate::{move_chunk, move_row, positions};
use crate::components::{Health, Marker, Position, Velocity};
use crate::raw::widest;

pub const TABLES: usize = 10_000;
pub const ROWS: usize = TABLES * 100;

const MOVER: (Position, Velocity) = (Position(Vec3::ZERO), Velocity(Vec3::ONE));

/// Spawns `bundle` with a marker for each bit of `table`.
fn spawn_in(world: &mut World, table: usize, bundle: impl Bundle) -> Entity {
    let entity = world.spawn(bundle);
    macro_rules! mark {
        ($($bit:literal)*) => {$(
            if table >> $bit & 1 == 1 {
                world.insert(entity, Marker::<$bit>).expect("it is alive");
            }
        )*};
    }
    mark!(0 1 2 3 4 5 6 7 8 9 10 11 12 13);
    entity
}

/// The same rows in so many tables, and in as many pairs of plain arrays.
pub fn tables(count: usize) -> Vec<Entry> {
    let mut app = app_of::<move_row>();
    for row in 0..ROWS {
        spawn_in(app.world_mut(), row / (ROWS / count), MOVER);
    }
    let table = |_| (vec![MOVER.0; ROWS / count], vec![MOVER.1; ROWS / count]);
    let (arrays, velocities): (Vec<_>, Vec<_>) = (0..count).map(table).unzip();
    let on_arrays = move |all: &mut Vec<Vec<_>>| {
        widest(|| all.iter_mut().zip(&velocities).for_each(|(at, by)| move_chunk(at, by)));
    };
    vec![
        Entry::new(Engine::Tickwork, app, |app| app.step(1), positions),
        Entry::new(Engine::Arrays, arrays, on_arrays, |all| positions(&mut all.concat())),
    ]
}

/// A frame that moves one entity, after `clutter` has been called for each of the tables, and
/// without that. An emptied table is noticed within 512 ticks.
fn beside(clutter: fn(&mut World, usize)) -> Vec<Entry> {
    let entry = |engine, tables: usize| {
        let mut app = app_of::<move_row>();
        app.world_mut().spawn((MOVER, LocalTransform::IDENTITY));
        (0..tables).for_each(|table| clutter(app.world_mut(), table));
        app.step(512);
        Entry::new(engine, app, |app| _ = app.tick_fixed(1.0 / 60.0), positions)
    };
    vec![entry(Engine::Tickwork, TABLES), entry(Engine::Baseline("without them"), 0)]
}

pub fn unmatched() -> Vec<Entry> {
    beside(|world, table| _ = spawn_in(world, table, Health(1.0)))
}

pub fn emptied() -> Vec<Entry> {
    beside(|world, table| {
        let entity = spawn_in(world, table, MOVER);
        world.despawn(entity).expect("it is alive");
    })
}
