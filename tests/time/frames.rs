//! How frames become ticks, and the deltas that each phase sees.

use std::time::Duration;

use tickwork::Delta;
use tickwork::prelude::*;

use crate::{STEP, assert_near, build, run, time, time_mut};

#[singleton]
#[derive(Default)]
struct Seen {
    step_at_startup: f32,
    input: f32,
    ticks: Vec<(u64, f32)>,
    update: f32,
    late_updates: u32,
}

#[system(group = Startup)]
fn start(seen: &mut Seen, time: &EcsTime) {
    seen.step_at_startup = time.fixed_delta();
}

#[system(group = ReadInput)]
fn read_input(seen: &mut Seen, time: &EcsTime) {
    seen.input = time.delta();
}

#[system(group = Physics)]
fn simulate(seen: &mut Seen, time: &EcsTime) {
    seen.ticks.push((time.tick(), time.delta()));
}

#[system(group = Update)]
fn update(seen: &mut Seen, time: &EcsTime) {
    seen.update = time.delta();
}

#[system(group = LateUpdate)]
fn late_update(seen: &mut Seen) {
    seen.late_updates += 1;
}

fn game(config: FixedConfig) -> App {
    build(module_path!(), config)
}

fn seen(app: &App) -> &Seen {
    app.world().singleton()
}

#[test]
fn half_a_step_twice_is_one_tick() {
    let mut app = game(FixedConfig::default());
    for (ticks, alpha) in [(0, 0.5), (1, 0.0)] {
        let frame = app.tick_fixed(STEP / 2.0);
        assert_eq!(frame.ticks(), ticks);
        assert_near(frame.alpha(), alpha);
    }
}

#[test]
fn only_whole_steps_beyond_the_cap_spill() {
    for (steps, ticks, spilled) in [(1.5, 1, false), (3.5, 3, false), (4.5, 3, true)] {
        let mut app = game(FixedConfig::default());
        let frame = app.tick_fixed(steps * STEP);
        assert_eq!((frame.ticks(), frame.spilled()), (ticks, spilled));
        assert_eq!((time(&app).alpha(), time(&app).spills()), (frame.alpha(), spilled.into()));
        assert_near(frame.alpha(), 0.5);
        assert!(!app.tick_fixed(STEP).spilled());
    }
}

#[test]
fn a_second_with_cap_8_simulates_8_steps() {
    let mut app = game(FixedConfig::default().with_max_substeps(8));
    assert_eq!((app.tick_fixed(1.0).ticks(), time(&app).spills()), (8, 1));
    assert_eq!(time(&app).elapsed(), Duration::from_secs(8) / 60);
}

#[test]
fn a_nonsensical_delta_runs_no_tick_but_the_other_phases() {
    let mut app = game(FixedConfig::default());
    for delta in [-1.0, f64::NAN, f64::INFINITY] {
        assert_eq!((app.tick_fixed(delta).ticks(), time(&app).unscaled_delta()), (0, 0.0));
    }
    assert_eq!((seen(&app).late_updates, time(&app).frame_count()), (3, 3));
    assert_eq!(app.tick_fixed(STEP).ticks(), 1);
}

#[test]
fn a_second_is_60_ticks_however_its_frames_were_rounded() {
    for fps in [24_u16, 30, 50, 60, 75, 90, 120, 144, 165, 240, 360] {
        let deltas: [Delta; 4] = [
            f32::from(fps).recip().into(),
            f64::from(fps).recip().into(),
            Duration::from_secs_f64(f64::from(fps).recip()).into(),
            (Duration::from_secs(1) / fps.into()).into(),
        ];
        for delta in deltas {
            let mut app = game(FixedConfig::default());
            let ticks: u32 = (0..fps).map(|_| app.tick_fixed(delta).ticks()).sum();
            assert_eq!((ticks, time(&app).tick()), (60, 60), "{delta:?}");
        }
    }
}

#[test]
fn each_phase_sees_its_own_delta() {
    let mut app = game(FixedConfig::from_hz(16.0));
    app.tick_fixed(0.125);
    let seen = seen(&app);
    assert_eq!((seen.step_at_startup, seen.input, seen.update), (0.0625, 0.125, 0.125));
    assert_eq!(seen.ticks, [(1, 0.0625), (2, 0.0625)]);
}

#[test]
fn fast_games_keep_up_at_60_fps() {
    let mut sped_up = game(FixedConfig::default());
    time_mut(&mut sped_up).set_time_scale(4.0).unwrap();
    for mut app in [game(FixedConfig::from_hz(240.0)), sped_up] {
        assert_eq!((run(&mut app, 60, 1.0 / 60.0), time(&app).spills()), (240, 0));
    }
}

#[test]
fn a_laptop_that_wakes_from_sleep_runs_three_ticks() {
    let mut app = game(FixedConfig::default());
    let frame = app.tick_fixed(Duration::from_mins(10));
    assert_eq!((frame.ticks(), time(&app).spills(), seen(&app).update), (3, 1, 0.25));
    assert_eq!(time(&app).unscaled_total(), Duration::from_mins(10));
    assert_eq!(app.tick_fixed(STEP).ticks(), 1);
}

#[test]
fn the_limit_on_a_frames_delta_never_affects_ticks() {
    let mut app = game(FixedConfig::default());
    time_mut(&mut app).set_max_frame_delta(Duration::from_millis(10));
    assert_eq!((app.tick_fixed(0.05).ticks(), seen(&app).update), (3, 0.01));
}

#[test]
fn step_ignores_pause_scale_and_cap_and_leaves_the_accumulator() {
    let mut app = game(FixedConfig::default());
    app.tick_fixed(0.25 * STEP);
    time_mut(&mut app).set_time_scale(0.0).unwrap();
    time_mut(&mut app).set_paused(true);
    app.step(100);
    assert_eq!((seen(&app).ticks.len(), seen(&app).late_updates), (100, 1));
    assert_near(time(&app).alpha(), 0.25);
}

#[test]
fn the_two_halves_of_a_frame_count_the_ticks_run_between_them() {
    let mut app = game(FixedConfig::default());
    assert_eq!(app.begin_frame(2.5 * STEP), 2);
    app.step(2);
    let frame = app.end_frame();
    assert_eq!((frame.ticks(), time(&app).stepper().dropped()), (2, Duration::ZERO));
    assert_near(frame.alpha(), 0.5);
    assert_near(seen(&app).update, 2.5 * STEP);
}

#[test]
fn a_cleared_accumulator_starts_the_step_again() {
    let mut app = game(FixedConfig::default());
    app.tick_fixed(0.9 * STEP);
    app.clear_accumulator();
    assert_eq!((time(&app).alpha(), app.tick_fixed(0.9 * STEP).ticks()), (0.0, 0));
}
