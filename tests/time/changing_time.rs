//! Scale, pause and new rates, set from outside or by a system.

use std::time::Duration;

use tickwork::prelude::*;

use crate::{STEP, assert_near, build, run, time, time_mut};

type Change = fn(&mut EcsTime, &mut FixedConfig);

/// What the systems will do, once.
#[singleton]
#[derive(Default)]
struct Script {
    in_input: Option<Change>,
    in_tick: Option<Change>,
}

#[singleton]
#[derive(Default)]
struct Seen {
    steps: Vec<f32>,
    update: f32,
}

#[system(group = ReadInput)]
fn change_in_input(script: &mut Script, time: &mut EcsTime, config: &mut FixedConfig) {
    if let Some(change) = script.in_input.take() {
        change(time, config);
    }
}

#[system(group = FixedStep)]
fn change_in_tick(script: &mut Script, time: &mut EcsTime, config: &mut FixedConfig) {
    if let Some(change) = script.in_tick.take() {
        change(time, config);
    }
}

#[system(group = Physics)]
fn walk(transform: &mut LocalTransform) {
    transform.position.x += 1.0;
}

#[system(group = Contacts)]
fn note_step(seen: &mut Seen, time: &EcsTime) {
    seen.steps.push(time.delta());
}

#[system(group = Update)]
fn note_update(seen: &mut Seen, time: &EcsTime) {
    seen.update = time.delta();
}

fn game(hz: f32) -> App {
    build(module_path!(), FixedConfig::from_hz(hz))
}

fn script(app: &mut App) -> &mut Script {
    app.world_mut().singleton_mut()
}

fn seen(app: &App) -> &Seen {
    app.world().singleton()
}

#[test]
fn scale_changes_how_often_ticks_come_and_never_the_step() {
    let mut app = game(60.0);
    time_mut(&mut app).set_time_scale(0.25).unwrap();
    assert_eq!(run(&mut app, 60, STEP), 15);
    assert_eq!(seen(&app).steps, [1.0 / 60.0; 15]);
    assert_near(seen(&app).update, STEP / 4.0);

    let time = time(&app);
    let totals = [time.elapsed(), time.total(), time.unscaled_total()];
    assert_eq!(totals, [250, 250, 1_000].map(Duration::from_millis));
}

#[test]
fn the_frame_is_accumulated_with_the_settings_that_input_leaves() {
    let mut app = game(10.0);
    script(&mut app).in_input = Some(|time, config| {
        time.set_time_scale(2.0).unwrap();
        config.set_hz(20.0);
    });
    assert_eq!((app.tick_fixed(0.125).ticks(), seen(&app).update), (5, 0.25));
}

#[test]
fn input_can_pause_and_resume() {
    let mut app = game(60.0);
    script(&mut app).in_input = Some(|time, _| time.set_paused(true));
    assert_eq!((run(&mut app, 60, STEP), seen(&app).update), (0, 0.0));
    assert_eq!(time(&app).unscaled_total(), Duration::from_secs(1));

    script(&mut app).in_input = Some(|time, _| time.set_paused(false));
    assert_eq!((app.tick_fixed(STEP).ticks(), seen(&app).update), (1, 1.0 / 60.0));
}

#[test]
fn the_drawn_position_holds_in_a_pause_and_then_goes_on() {
    let mut app = game(60.0);
    let walker = app.world_mut().spawn(LocalTransform::IDENTITY);
    let drawn_after = |app: &mut App, steps: f64| {
        app.tick_fixed(steps * STEP);
        app.world().get::<RenderTransform>(walker).unwrap().position.x
    };
    let before = drawn_after(&mut app, 2.4);
    assert_near(before, 1.4);

    time_mut(&mut app).set_paused(true);
    for _ in 0..100 {
        assert_eq!(drawn_after(&mut app, 0.7), before);
    }
    time_mut(&mut app).set_paused(false);
    assert_near(drawn_after(&mut app, 0.1), 1.5);
}

#[test]
fn a_tick_that_pauses_finishes_and_the_others_are_dropped_without_a_spill() {
    let mut app = game(60.0);
    script(&mut app).in_tick = Some(|time, _| time.set_paused(true));
    let frame = app.tick_fixed(3.25 * STEP);
    assert_eq!((frame.ticks(), seen(&app).steps.len(), frame.spilled()), (1, 1, false));
    assert_near(frame.alpha(), 0.25);
    assert_near(seen(&app).update, 3.25 * STEP);

    time_mut(&mut app).set_paused(false);
    assert_eq!(app.tick_fixed(0.0).ticks(), 0);
}

#[test]
fn a_pause_does_not_interrupt_step() {
    let mut app = game(60.0);
    script(&mut app).in_tick = Some(|time, _| time.set_paused(true));
    app.step(5);
    assert_eq!((time(&app).tick(), time(&app).is_paused()), (5, true));
}

#[test]
fn only_a_pause_cuts_a_frames_ticks_short() {
    let mut app = game(60.0);
    script(&mut app).in_tick = Some(|time, config| {
        time.set_time_scale(0.0).unwrap();
        config.set_max_substeps(1);
    });
    assert_eq!((app.tick_fixed(3.0 * STEP).ticks(), time(&app).spills()), (3, 0));
}

#[test]
fn a_new_rate_applies_from_the_next_tick_with_no_burst() {
    let mut app = game(10.0);
    script(&mut app).in_tick = Some(|_, config| config.set_hz(200.0));
    assert_near(app.tick_fixed(0.375).alpha(), 0.75);
    assert_eq!(seen(&app).steps, [0.1, 0.005, 0.005]);
    assert_eq!(time(&app).elapsed(), Duration::from_millis(110));
    assert_eq!(app.tick_fixed(0.0).ticks(), 0);
}

#[test]
fn a_new_rate_applies_within_step_too() {
    let mut app = game(10.0);
    script(&mut app).in_tick = Some(|_, config| config.set_hz(20.0));
    app.step(2);
    assert_eq!(seen(&app).steps, [0.1, 0.05]);
}

#[test]
fn each_scene_may_have_its_own_config() {
    let (mut menu, mut race) = (game(30.0), game(120.0));
    assert_eq!((run(&mut menu, 60, STEP), run(&mut race, 60, STEP)), (30, 120));

    menu.world_mut().set_singleton(FixedConfig::from_step(Duration::from_millis(500)).unwrap());
    assert_eq!((run(&mut menu, 60, STEP), run(&mut race, 60, STEP)), (2, 120));
}

#[test]
fn a_rate_set_by_the_host_is_in_force_from_the_next_frame() {
    let mut app = game(60.0);
    app.world_mut().set_singleton(FixedConfig::from_hz(20.0));
    assert_eq!(time(&app).fixed_delta(), 1.0 / 60.0);
    app.tick_fixed(0.0);
    assert_eq!(time(&app).fixed_delta(), 0.05);
}
