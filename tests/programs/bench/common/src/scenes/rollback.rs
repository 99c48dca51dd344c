//! A networked game's worst frame: a restore, and then eight ticks with a snapshot after each.
//!
//! Each frame restores the snapshot that is one tick newer than the last frame's, so the game
//! gains one tick a frame.

use tickwork::Snapshot;
use tickwork::prelude::*;

use super::movers;
use crate::bodies;
use crate::checksum::Checksum;
use crate::measure::{Engine, Entry};

pub const COUNT: usize = MOVING + STILL;
pub const MOVING: usize = 2_000;
pub const STILL: usize = 8_000;
pub const TICKS: usize = 8;

/// Whether the moving entity with this index is a ship, which has cargo on the heap. The next
/// entity is its child.
pub fn is_ship(index: usize) -> bool {
    index.is_multiple_of(4)
}

pub fn first_cargo() -> Vec<u16> {
    (0..16).collect()
}

/// What a tick does to a ship's cargo.
#[inline]
pub fn trade(cargo: &mut [u16]) {
    cargo[0] = cargo[0].wrapping_add(1);
    cargo.rotate_left(1);
}

/// Of each ship's cargo, with its own transform and its child's.
pub fn ships<'a>(
    rows: impl Iterator<Item = (&'a [u16], &'a LocalTransform, &'a LocalTransform)>,
) -> Checksum {
    Checksum::of(rows.map(|(cargo, ship, child)| {
        let cargo = cargo.iter().copied().map(f32::from);
        cargo.chain(bodies::floats(ship)).chain(bodies::floats(child))
    }))
}

/// Panics unless `found` are the transforms that `count` still entities were spawned with.
pub fn assert_unmoved<'a>(count: usize, found: impl Iterator<Item = &'a LocalTransform>) {
    let spawned = Checksum::of(bodies::random(count).map(|body| bodies::floats(&body.at)));
    assert!(Checksum::of(found.map(bodies::floats)).agrees_with(spawned), "a still entity moved");
}

#[derive(Component, Clone)]
struct Cargo(Vec<u16>);

#[derive(Component, Clone)]
struct Scenery;

#[system(group = FixedStep, after = movers::fly)]
fn trade_cargo(cargo: &mut Cargo) {
    trade(&mut cargo.0);
}

/// tickwork's entry, with `still` entities beside the moving ones.
pub fn entry(engine: Engine, still: usize) -> Entry {
    let mut app = movers::app_with::<trade_cargo>();
    let world = app.world_mut();
    let moving = world.spawn_batch(bodies::random(MOVING).map(movers::bundle));
    for index in (0..MOVING).filter(|&index| is_ship(index)) {
        world.insert(moving[index], Cargo(first_cargo())).expect("it is alive");
        world.set_parent(moving[index + 1], moving[index]).expect("there is no cycle");
    }
    world.spawn_batch(bodies::random(still).map(|body| (body.at, Scenery)));
    bodies::first_frame(&mut app);

    // The snapshots, from the oldest to the newest.
    let mut history: Vec<_> = (0..=TICKS).map(|_| Snapshot::default()).collect();
    app.snapshot_into(&mut history[0]).expect("every type is `Clone`");
    let frame = move |app: &mut App| {
        app.restore(&history[0]).expect("it is this app's");
        history.rotate_left(1);
        for snapshot in &mut history[..TICKS] {
            app.step(1);
            app.snapshot_into(snapshot).expect("every type is `Clone`");
        }
    };
    Entry::new(engine, app, frame, move |app| checksum(app.world(), still))
}

fn checksum(world: &World, still: usize) -> Checksum {
    assert_unmoved(still, world.query_filtered::<&LocalTransform, With<Scenery>>());
    let tree = world.singleton::<Hierarchy>();
    let rows = world.query::<(Entity, &LocalTransform)>().filter_map(|(child, at)| {
        let ship = tree.parent(child)?;
        Some((world.get::<Cargo>(ship)?.0.as_slice(), world.get::<LocalTransform>(ship)?, at))
    });
    movers::checksum(world).then(ships(rows))
}
