//! Spawning from a prefab, against spawning the same components as a typed bundle.

use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use serde::Deserialize;
use tickwork::glam::Vec3;
use tickwork::prelude::*;

pub const COUNT: usize = 10_000;

const FILE: &str = r#"(version: 1, prefabs: {
    "unit": (components: { "LocalTransform": (), "Pace": ((1, 0, 0)), "Hull": (10) }),
    "tank": (extends: "unit", components: { "Hull": (50), "Gun": (range: 8, damage: 3) }),
})"#;

#[derive(Component, Clone, Deserialize)]
struct Pace(Vec3);

#[derive(Component, Clone, Deserialize)]
struct Hull(f32);

#[derive(Component, Clone, Deserialize)]
struct Gun {
    range: f32,
    damage: f32,
}

fn places() -> impl Iterator<Item = LocalTransform> {
    let columns = (0..u16::MAX).take(std::hint::black_box(COUNT));
    columns.map(|x| LocalTransform::from_xyz(x.into(), 0.0, 0.0))
}

fn loaded() -> World {
    let mut world = World::new();
    world.load_prefabs("tanks.ron", FILE).expect("the file is right");
    world
}

fn checksum(world: &mut World) -> Checksum {
    let rows = world.query::<(&LocalTransform, &Pace, &Hull, &Gun)>();
    Checksum::of_vectors(rows.map(|(at, pace, hull, gun)| {
        at.position + pace.0 + Vec3::new(hull.0, gun.range, gun.damage)
    }))
}

/// Both spawn one entity at a time, each at a place of its own.
pub fn entries() -> Vec<Entry> {
    let from_prefab = |world: &mut World| {
        let tank = world.prefab("tank").expect("it is loaded");
        places().for_each(|at| _ = world.spawn_prefab(&tank, at));
    };
    let from_bundle = |world: &mut World| {
        let tank = |at| (at, Pace(Vec3::X), Hull(50.0), Gun { range: 8.0, damage: 3.0 });
        places().for_each(|at| _ = world.spawn(tank(at)));
    };
    vec![
        Entry::fresh(Engine::Tickwork, loaded, from_prefab, checksum),
        Entry::fresh(Engine::Baseline("a typed bundle"), loaded, from_bundle, checksum),
    ]
}
