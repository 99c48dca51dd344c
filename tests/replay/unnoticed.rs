//! Running past ticks again leaves the display entities as they were.

use serde::{Deserialize, Serialize};
use tickwork::Related;
use tickwork::prelude::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, on_target_despawn = despawn)]
struct BarOf(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Doomed;

#[system(group = FixedStep, every = 3, with = Doomed)]
fn reap(entity: Entity, commands: &mut Commands) {
    commands.despawn(entity);
}

fn builder() -> AppBuilder {
    App::builder().systems::<reap>()
}

/// Gives a unit two bars, which are not linked in the order of their ids, and a display child.
fn decorate(world: &mut World, unit: Entity) -> [Entity; 3] {
    let [first, second, child] = [(); 3].map(|()| world.spawn_display(()));
    for bar in [second, first] {
        world.insert(bar, BarOf(unit)).unwrap();
    }
    world.set_parent(child, unit).unwrap();
    [second, first, child]
}

fn assert_decorated(world: &mut World, unit: Entity, decorations: [Entity; 3]) {
    let bars = world.singleton::<Related<BarOf>>().display_sources(unit);
    let children = world.singleton::<Hierarchy>().display_children(unit);
    assert_eq!(bars.chain(children).collect::<Vec<_>>(), decorations);
    world.despawn(unit).unwrap();
    assert!(decorations.iter().all(|&it| !world.contains(it)));
}

#[test]
fn a_trace_keeps_the_links_to_an_entity_that_is_younger_than_its_start() {
    let mut app = builder().record().build().unwrap();
    app.world_mut().spawn(Doomed);
    app.step(4);
    let unit = app.world_mut().spawn(());
    let decorations = decorate(app.world_mut(), unit);
    app.step(2);
    app.trace(1..=6).unwrap();
    assert_decorated(app.world_mut(), unit, decorations);
}

#[test]
fn a_trace_keeps_the_links_to_an_entity_whose_id_was_despawned_before_a_load() {
    let mut other = builder().build().unwrap();
    let unit = other.world_mut().spawn(());
    other.step(10);

    let mut app = builder().record().build().unwrap();
    assert_eq!(app.world_mut().spawn(Doomed), unit);
    app.step(4);
    app.load(&other.save().unwrap()).unwrap();
    let decorations = decorate(app.world_mut(), unit);
    app.step(1);
    app.trace(1..=11).unwrap();
    assert_decorated(app.world_mut(), unit, decorations);
}

#[test]
fn the_sync_test_keeps_the_first_links_of_a_relation() {
    let mut app = builder().sync_test_saves().build().unwrap();
    let unit = app.world_mut().spawn(());
    app.step(2);
    let decorations = decorate(app.world_mut(), unit);
    app.step(2);
    assert_decorated(app.world_mut(), unit, decorations);
}

#[singleton(transient)]
#[derive(Default)]
struct Bells(u32);

#[system(group = FixedStep)]
fn ring(time: &EcsTime, bells: &mut Bells) {
    bells.0 += u32::from(!time.is_replay());
}

#[test]
fn the_ticks_of_a_trace_count_as_replays() {
    let mut app = App::builder().systems::<ring>().record().build().unwrap();
    (0..5).for_each(|_| _ = app.tick_fixed(1.0 / 60.0));
    app.trace(1..=5).unwrap();
    assert_eq!(app.world().singleton::<Bells>().0, 5);
}
