//! The rollback frame on `bevy_ggrs`.
//!
//! It runs the plugin's three schedules directly, as a session would, with neither a session nor
//! checksums, since tickwork's side has none.

// The derives name `bevy_ecs`, which must here be the version that `bevy_ggrs` uses.
use bevy::ecs as bevy_ecs;
use bevy::prelude::{App, ChildOf, Component, IntoScheduleConfigs, Query, With, Without, World};
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ConfirmedFrameCount, LoadWorld, Rollback, RollbackApp,
    RollbackFrameCount, SaveWorld, SnapshotPlugin,
};
use common::bodies::{self, STEP};
use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use common::scenes::rollback::{self, MOVING, STILL, TICKS};
use tickwork::glam::{Quat, Vec3};
use tickwork::transform::LocalTransform;

/// Which entities have the marker `Rollback`. `bevy_ggrs` skips the others, so nothing may write them.
#[derive(Clone, Copy, PartialEq)]
pub enum Marked {
    Moving,
    All,
}

#[derive(Component, Clone, Copy)]
struct At(LocalTransform);

// No tick changes these two, so they are not registered for rollback.

#[derive(Component)]
struct Velocity(Vec3);

#[derive(Component)]
struct Spin(Quat);

#[derive(Component, Clone)]
struct Cargo(Vec<u16>);

fn fly(mut movers: Query<(&mut At, &Velocity, &Spin)>) {
    let delta = std::hint::black_box(STEP);
    movers.iter_mut().for_each(|(mut at, velocity, spin)| {
        bodies::advance(&mut at.0, velocity.0, spin.0, delta);
    });
}

fn trade(mut ships: Query<&mut Cargo>) {
    ships.iter_mut().for_each(|mut cargo| rollback::trade(&mut cargo.0));
}

pub fn entry(marked: Marked) -> Entry {
    let mut app = App::new();
    app.add_plugins(SnapshotPlugin)
        .rollback_component_with_copy::<At>()
        .rollback_component_with_clone::<Cargo>()
        .add_systems(AdvanceWorld, (fly, trade).chain().in_set(AdvanceWorldSystems::Main));

    let world = app.world_mut();
    let moving: Vec<_> = bodies::random(MOVING)
        .map(|body| {
            world.spawn((At(body.at), Velocity(body.velocity), Spin(body.spin), Rollback)).id()
        })
        .collect();
    for index in (0..MOVING).filter(|&index| rollback::is_ship(index)) {
        world.entity_mut(moving[index]).insert(Cargo(rollback::first_cargo()));
        world.entity_mut(moving[index + 1]).insert(ChildOf(moving[index]));
    }
    for body in bodies::random(STILL) {
        let mut entity = world.spawn(At(body.at));
        if marked == Marked::All {
            entity.insert(Rollback);
        }
    }
    world.flush();
    world.run_schedule(SaveWorld);

    let mut oldest = 0;
    let frame = move |app: &mut App| {
        let world = app.world_mut();
        world.resource_mut::<RollbackFrameCount>().0 = oldest;
        world.run_schedule(LoadWorld);
        oldest += 1;
        world.resource_mut::<ConfirmedFrameCount>().0 = oldest;
        for _ in 0..TICKS {
            world.resource_mut::<RollbackFrameCount>().0 += 1;
            world.run_schedule(AdvanceWorld);
            world.run_schedule(SaveWorld);
        }
    };
    Entry::new(Engine::Baseline("bevy_ggrs"), app, frame, |app| checksum(app.world_mut()))
}

fn checksum(world: &mut World) -> Checksum {
    let mut still = world.query_filtered::<&At, Without<Velocity>>();
    let mut moving = world.query_filtered::<&At, With<Velocity>>();
    let mut children = world.query::<(&ChildOf, &At)>();
    rollback::assert_unmoved(STILL, still.iter(world).map(|at| &at.0));
    let ships = children.iter(world).filter_map(|(link, at)| {
        let ship = link.parent();
        Some((world.get::<Cargo>(ship)?.0.as_slice(), &world.get::<At>(ship)?.0, &at.0))
    });
    Checksum::of(moving.iter(world).map(|at| bodies::floats(&at.0))).then(rollback::ships(ships))
}
