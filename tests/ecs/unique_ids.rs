//! No panic or misuse leads to an id that is in the world twice, or in a sparse set twice. A query
//! would then borrow one value mutably twice.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use tickwork::Snapshot;
use tickwork::prelude::*;

use crate::support::panic_of;

thread_local! {
    /// Makes the next drop of a `Glow` panic.
    static DROP_PANICS: Cell<bool> = const { Cell::new(false) };
}

#[derive(Component, Clone, PartialEq)]
#[component(sparse, transient)]
struct Glow;

impl Drop for Glow {
    fn drop(&mut self) {
        assert!(!DROP_PANICS.take(), "in a drop");
    }
}

/// It keeps a clone of each `Glow`, which a restore or a load drops with the entity.
#[system(changed = Glow)]
fn see_glow(_: Entity) {}

/// `go_back` must lead to the world of the snapshot and of the save.
fn check_that_no_glow_is_left_by(go_back: fn(&mut App, &Snapshot, &[u8])) {
    let mut app = App::builder().systems::<see_glow>().build().unwrap();
    let lamp = app.world_mut().spawn(());
    let (snapshot, save) = (app.snapshot().unwrap(), app.save().unwrap());
    let lost = app.world_mut().spawn(Glow);
    app.tick_fixed(0.0);

    DROP_PANICS.set(true);
    assert_eq!(panic_of(|| go_back(&mut app, &snapshot, &save)), "in a drop");

    let world = app.world_mut();
    world.insert(lamp, Glow).unwrap();
    assert_eq!(world.clone_entity(lamp), Ok(lost));
    let glowing: Vec<_> = world.query_mut::<(Entity, &mut Glow)>().map(|it| it.0).collect();
    assert_eq!(glowing, [lamp, lost]);
}

#[test]
fn a_restore_that_panics_leaves_no_transient_component_of_a_dead_entity() {
    check_that_no_glow_is_left_by(|app, snapshot, _| app.restore(snapshot).unwrap());
}

#[test]
fn a_load_that_panics_leaves_no_transient_component_of_a_dead_entity() {
    check_that_no_glow_is_left_by(|app, _, save| app.load(save).unwrap());
}

#[singleton(transient)]
#[derive(Default)]
struct Cloning {
    fails: bool,
    twin: Option<Entity>,
}

#[derive(Component, Clone)]
struct Sheep;

#[system(group = FixedStep, with = Sheep)]
fn clone_sheep(sheep: Entity, cloning: &mut Cloning, commands: &mut Commands) {
    commands.spawn(Glow);
    cloning.twin = Some(commands.clone_entity(sheep));
    assert!(!std::mem::take(&mut cloning.fails), "in a system");
}

#[test]
fn a_command_that_panics_as_it_is_discarded_takes_the_others_with_it() {
    let mut app = App::builder().systems::<clone_sheep>().build().unwrap();
    app.world_mut().spawn(Sheep);
    app.world_mut().singleton_mut::<Cloning>().fails = true;
    DROP_PANICS.set(true);
    assert_eq!(panic_of(|| app.step(1)), "in a drop");

    app.step(1);
    assert!(app.world().contains(app.world().singleton::<Cloning>().twin.unwrap()));
}

/// The end of a tick hashes the display entities that the tick has spawned.
#[derive(Component)]
struct Spark(Unhashable);

struct Unhashable;

impl Hash for Unhashable {
    fn hash<H: Hasher>(&self, _: &mut H) {
        panic!("in a hash");
    }
}

#[system(group = FixedStep, before = clone_sheep)]
fn spark(world: &mut World) {
    if world.singleton::<Cloning>().fails {
        world.spawn_display(Spark(Unhashable));
    }
}

#[test]
fn commands_are_discarded_even_if_closing_the_tick_panics_too() {
    let mut app = App::builder().systems::<(spark, clone_sheep)>().build().unwrap();
    app.world_mut().spawn(Sheep);
    let snapshot = app.snapshot().unwrap();
    app.world_mut().singleton_mut::<Cloning>().fails = true;
    assert_eq!(panic_of(|| app.step(1)), "in a hash");

    app.restore(&snapshot).unwrap();
    app.step(1);
    assert_eq!(app.world().query::<&Sheep>().count(), 2);
}

#[system(group = FixedStep)]
fn spawn_around_a_restore(commands: &mut Commands) {
    commands.queue(|world| {
        let mut other = App::builder().systems::<()>().build().unwrap();
        let empty = other.snapshot().unwrap();
        std::mem::swap(world, other.world_mut());
        other.restore(&empty).unwrap();
        std::mem::swap(world, other.world_mut());
    });
    commands.spawn(Sheep);
    commands.spawn(Sheep);
}

#[test]
fn an_id_that_a_restore_has_freed_is_neither_spawned_nor_freed_again() {
    let mut app = App::builder().systems::<spawn_around_a_restore>().build().unwrap();
    assert!(panic_of(|| app.step(1)).contains("restored or loaded while its systems ran"));

    let mut fresh = World::new();
    for _ in 0..3 {
        assert_eq!(app.world_mut().spawn(Sheep), fresh.spawn(Sheep));
    }
}
