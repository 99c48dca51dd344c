//! Singletons that are rebuilt, and not copied.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Weight(u32);

/// It has none of the traits that snapshots, checksums and saves need.
#[singleton(derived = weigh)]
#[derive(Default)]
struct Total(Opaque);

#[derive(Default)]
struct Opaque(u32);

fn weigh(world: &mut World) {
    world.singleton_mut::<Total>().0.0 = world.query::<&Weight>().map(|it| it.0).sum();
}

#[system(group = Startup)]
fn start(commands: &mut Commands) {
    commands.spawn(Weight(1));
}

#[system(group = FixedStep)]
fn double(total: &Total, commands: &mut Commands) {
    commands.spawn(Weight(total.0.0));
}

#[system(group = FixedStep, after = double)]
fn scribble(total: &mut Total) {
    total.0.0 += 1000;
}

/// Its name comes before that of `Total`, from which it is made.
#[singleton(derived = |world| world.singleton_mut::<Fare>().0 = 10 * world.singleton::<Total>().0.0)]
#[derive(Default)]
struct Fare(u32);

fn total(app: &App) -> u32 {
    app.world().singleton::<Total>().0.0
}

fn weights(app: &App) -> Vec<u32> {
    app.world().query::<&Weight>().map(|it| it.0).collect()
}

#[test]
fn it_is_built_after_startup_and_rebuilt_after_a_restore_and_a_load() {
    let mut app = App::builder().only(module_path!()).build().unwrap();
    assert_eq!(total(&app), 1);
    app.step(3);
    app.world_mut().spawn_display(Weight(1000));
    let (snapshot, save, checksum) = (app.snapshot().unwrap(), app.save().unwrap(), app.checksum());
    app.world_mut().singleton_mut::<Total>().0.0 = 0;
    assert_eq!(app.checksum(), checksum);

    app.restore(&snapshot).unwrap();
    assert_eq!(total(&app), 8);
    app.step(1);
    app.load(&save).unwrap();
    assert_eq!(total(&app), 8);
}

#[test]
fn each_tick_starts_with_it_up_to_date_whatever_a_system_or_the_host_has_written() {
    let mut app = App::builder().only(module_path!()).sync_test_saves().build().unwrap();
    app.step(3);
    assert_eq!(weights(&app), [1, 1, 2, 4]);
    assert_eq!(total(&app), 1004, "a system's write lasts until the next tick");

    app.world_mut().spawn(Weight(100));
    app.step(1);
    assert_eq!(weights(&app), [1, 1, 2, 4, 100, 108]);
}

#[test]
fn one_that_is_made_from_another_sees_that_one_rebuilt_whatever_their_names() {
    let mut app = App::builder().only(module_path!()).build().unwrap();
    for fare in [10, 20, 40] {
        app.step(1);
        assert_eq!(app.world().singleton::<Fare>().0, fare);
    }
    app.restore(&app.snapshot().unwrap()).unwrap();
    assert_eq!(app.world().singleton::<Fare>().0, 80);
}

#[test]
fn one_from_outside_the_selection_is_built_when_another_needs_it() {
    #[system]
    fn show_fare(_: &Fare) {}

    let app = App::builder().systems::<(start, show_fare)>().build().unwrap();
    assert_eq!(app.world().singleton::<Fare>().0, 10);
}

#[test]
fn its_function_meets_the_rows_in_the_same_order_at_any_frame_rate() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Cart;

    #[singleton(derived = line_up)]
    #[derive(Default)]
    struct Convoy(Vec<Entity>);

    fn line_up(world: &mut World) {
        world.singleton_mut::<Convoy>().0 = world.query_filtered::<Entity, With<Cart>>().collect();
    }

    let convoy = |draws: bool| {
        let mut app = App::builder().only(module_path!()).build().unwrap();
        app.world_mut().spawn((Cart, LocalTransform::IDENTITY));
        app.step(1);
        app.world_mut().spawn((Cart, LocalTransform::IDENTITY));
        _ = draws.then(|| app.tick_fixed(0.0));
        app.step(1);
        app.world().singleton::<Convoy>().0.clone()
    };
    assert_eq!(convoy(false), convoy(true));
}
