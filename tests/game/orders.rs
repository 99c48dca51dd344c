//! A player's orders: events that come to the ticks from outside.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

use crate::support::{STEP, app_of, set_paused};

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
struct Build(u64);

/// Each order, with the tick that carried it out.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Built(Vec<(u64, u64)>);

#[singleton(transient)]
#[derive(Default)]
struct Tape(Vec<(u64, u64)>);

#[system(group = Physics)]
fn build(orders: &mut EventReader<Build>, built: &mut Built, time: &EcsTime) {
    built.0.extend(orders.read().map(|order| (time.tick(), order.0)));
}

#[system(group = ReadInput)]
fn click(orders: &mut EventWriter<Build>, time: &EcsTime) {
    orders.send(Build(2 * time.frame_count() - 1));
}

#[system(group = Update)]
fn click_late(orders: &mut EventWriter<Build>, time: &EcsTime) {
    orders.send(Build(2 * time.frame_count()));
}

#[system(group = FixedStep)]
fn record(orders: &mut EventReader<Build>, tape: &mut Tape, time: &EcsTime) {
    tape.0.retain(|(tick, _)| *tick < time.tick());
    tape.0.extend(orders.read().map(|order| (time.tick(), order.0)));
}

#[system(group = FixedStep)]
fn play_back(orders: &mut EventWriter<Build>, tape: &mut Tape, time: &EcsTime) {
    for &(_, order) in tape.0.iter().filter(|(tick, _)| *tick == time.tick()) {
        orders.send(Build(order));
    }
}

fn built(app: &App) -> &[(u64, u64)] {
    &app.world().singleton::<Built>().0
}

fn play_a_second(app: &mut App, fps: u32) {
    (0..fps).for_each(|_| _ = app.tick_fixed(1.0 / f64::from(fps)));
}

#[test]
fn an_order_reaches_the_next_tick_and_no_other() {
    let mut app = app_of::<build>();
    app.world_mut().send(Build(7));
    assert_eq!(app.tick_fixed(0.1 * STEP).ticks(), 0);
    app.world_mut().send(Build(8));
    assert_eq!(app.tick_fixed(3.0 * STEP).ticks(), 3);
    assert_eq!(built(&app), [(1, 7), (1, 8)]);
}

#[test]
fn orders_from_frame_phases_come_once_and_in_order_and_pass_the_sync_test() {
    for fps in [20, 60, 144] {
        let builder = App::builder().systems::<(click, click_late, build)>();
        let mut app = builder.sync_test().build().unwrap();
        play_a_second(&mut app, fps);
        app.step(1);
        assert!(built(&app).iter().map(|(_, order)| *order).eq(1..=2 * u64::from(fps)), "{fps}");
    }
}

#[test]
fn every_order_of_a_long_pause_waits_for_the_first_tick_after_it() {
    let mut app = app_of::<(click, click_late, build)>();
    set_paused(&mut app, true);
    (0..3000).for_each(|_| _ = app.tick_fixed(STEP));
    assert_eq!(built(&app), []);
    set_paused(&mut app, false);
    app.tick_fixed(STEP);
    assert!(built(&app).iter().copied().eq((1..=6001).map(|order| (1, order))));
}

#[test]
fn a_frame_phase_sees_an_order_at_once_even_in_a_pause() {
    #[system]
    fn show_ghost(orders: &mut EventReader<Build>, ghosts: &mut Tape) {
        ghosts.0.extend(orders.read().map(|order| (0, order.0)));
    }

    let mut app = app_of::<(click, show_ghost, build)>();
    set_paused(&mut app, true);
    app.tick_fixed(STEP);
    assert_eq!(app.world().singleton::<Tape>().0, [(0, 1)]);
    assert_eq!(built(&app), []);
}

#[test]
fn an_idle_reader_keeps_the_orders_of_the_last_1024_ticks() {
    #[system(group = FixedStep, run_if = |time: &EcsTime| time.tick() == 2000)]
    fn dawdle(orders: &mut EventReader<Build>, built: &mut Built) {
        built.0.push((orders.len() as u64, orders.missed()));
    }

    let mut app = app_of::<(click, dawdle)>();
    (0..4000).for_each(|_| _ = app.tick_fixed(STEP / 2.0));
    assert_eq!(built(&app), [(2 * 1024, 4000 - 2 * 1024)]);
}

#[test]
fn recorded_orders_replay_to_the_same_checksum_at_another_frame_rate() {
    let builder = App::builder().systems::<(click, click_late, record, build)>();
    let mut game = builder.sync_test().build().unwrap();
    play_a_second(&mut game, 144);

    let mut replay = app_of::<(play_back, build)>();
    replay.world_mut().set_singleton(Tape(game.world().singleton::<Tape>().0.clone()));
    play_a_second(&mut replay, 20);
    assert_eq!(built(&replay).len(), 287);
    assert_eq!(replay.checksum().unwrap(), game.checksum().unwrap());
}

#[test]
fn a_restore_and_a_load_bring_back_just_the_orders_that_were_waiting() {
    let mut app = app_of::<build>();
    app.world_mut().send(Build(1));
    let (snapshot, save) = (app.snapshot().unwrap(), app.save().unwrap());
    app.step(2);

    app.world_mut().send(Build(2));
    app.restore(&snapshot).unwrap();
    app.step(2);
    assert_eq!(built(&app), [(1, 1)]);

    app.world_mut().send(Build(3));
    app.load(&save).unwrap();
    app.step(2);
    assert_eq!(built(&app), [(1, 1)]);
}
