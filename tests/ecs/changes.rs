//! `added`, `changed` and `Removed`.

use tickwork::prelude::*;

use crate::support::{Log, STEP, app_of, log};

#[derive(Component, Clone, PartialEq)]
struct Health(u32);

#[derive(Component)]
struct Armour;

#[system(group = Physics, added = Health)]
fn greet(health: &Health, log: &mut Log) {
    log.note(format_args!("added {}", health.0));
}

#[system(group = Physics, changed = Health)]
fn notice(health: &Health, log: &mut Log) {
    log.note(format_args!("changed {}", health.0));
}

#[system(group = Update)]
fn mourn(removed: &mut EventReader<Removed<Health>>, log: &mut Log) {
    removed.read().for_each(|removed| log.note(format_args!("removed {:?}", removed.entity())));
}

fn after_a_frame(app: &mut App) -> Vec<String> {
    app.tick_fixed(STEP);
    log(app)
}

#[test]
fn a_write_that_leaves_a_value_as_it_was_is_no_change() {
    #[system(group = FixedStep)]
    fn cap(health: &mut Health) {
        health.0 = health.0.min(10);
    }

    let mut app = app_of::<(cap, notice)>();
    let ids = app.world_mut().spawn_batch([Health(1), Health(2), Health(3)]);
    assert_eq!(after_a_frame(&mut app), ["changed 1", "changed 2", "changed 3"]);
    assert!(after_a_frame(&mut app).is_empty());
    app.world_mut().get_mut::<Health>(ids[1]).unwrap().0 = 50;
    assert_eq!(after_a_frame(&mut app), ["changed 10"]);
}

#[test]
fn a_move_between_tables_is_no_addition_but_a_second_insertion_is() {
    let mut app = app_of::<(greet, mourn)>();
    let hero = app.world_mut().spawn(Health(1));
    assert_eq!(after_a_frame(&mut app), ["added 1"]);
    app.world_mut().insert(hero, (Armour, Health(2))).unwrap();
    assert!(after_a_frame(&mut app).is_empty());

    let health = app.world_mut().remove::<Health>(hero).unwrap().unwrap();
    app.world_mut().insert(hero, health).unwrap();
    assert_eq!(after_a_frame(&mut app), ["added 2", "removed 0v1"]);
}

#[test]
fn a_despawn_is_a_removal_and_the_next_entity_in_its_place_is_new() {
    let mut app = app_of::<(greet, mourn)>();
    let (hero, statue) = (app.world_mut().spawn(Health(1)), app.world_mut().spawn(Armour));
    after_a_frame(&mut app);
    app.world_mut().despawn(statue).unwrap();
    app.world_mut().despawn(hero).unwrap();
    app.world_mut().spawn(Health(1));
    assert_eq!(after_a_frame(&mut app), ["added 1", "removed 0v1"]);
}

#[test]
fn a_system_does_not_see_its_own_writes_and_a_slow_one_misses_nothing() {
    #[system(group = FixedStep, changed = Health, every = 5)]
    fn double(healths: &mut [Health]) {
        for health in healths {
            health.0 *= 2;
        }
    }

    let mut app = app_of::<double>();
    let ids = app.world_mut().spawn_batch([Health(1), Health(2), Health(3)]);
    app.step(11);
    app.world_mut().insert(ids[2], Health(50)).unwrap();
    app.step(100);
    assert!(app.world().query::<&Health>().map(|health| health.0).eq([2, 4, 100]));
}

#[test]
fn a_bare_world_keeps_removals_for_a_reader_that_is_run_later() {
    let mut world = World::new();
    let [despawned, stripped, later, _] = [1, 2, 3, 4].map(|health| world.spawn(Health(health)));
    world.despawn(despawned).unwrap();
    world.remove::<Health>(stripped).unwrap();
    world.run::<mourn>();
    assert_eq!(world.singleton::<Log>().0.len(), 2);
    world.despawn(later).unwrap();
    world.run::<mourn>();
    assert_eq!(world.singleton::<Log>().0.len(), 3);
}
