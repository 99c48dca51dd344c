use std::time::Duration;

use super::{Driver, STEP, assert_near};
use crate::time::{EcsTime, FixedConfig, Pace, TimeError};

#[test]
fn a_long_frame_is_limited_for_the_frame_phases_alone() {
    let mut app = Driver::new(FixedConfig::default().with_max_substeps(64));
    app.time.set_time_scale(0.5).unwrap();
    assert_eq!(app.frame(2.0).ticks(), 60);
    let time = &app.time;
    assert_eq!((time.delta(), time.frame_delta(), time.unscaled_delta()), (0.125, 0.125, 2.0));

    app.time.set_max_frame_delta(Duration::from_secs(1));
    assert_eq!((app.frame(2.0).ticks(), app.time.delta()), (60, 0.5));
    assert_eq!(app.time.total(), Duration::from_millis(625));
    assert_eq!((app.time.unscaled_total(), app.time.frame_count()), (Duration::from_secs(4), 2));
}

#[test]
fn the_frame_delta_is_worked_out_again_after_input_and_then_holds() {
    let Driver { mut time, config } = Driver::default();
    time.open_frame(0.125.into(), config);
    assert_eq!(time.delta(), 0.125);
    time.set_time_scale(0.25).unwrap();
    assert_eq!((time.settle_frame(config), time.delta()), (1, 0.031_25));

    time.set_paused(true);
    time.close_frame(config);
    assert_eq!((time.frame_delta(), time.total()), (0.031_25, Duration::from_micros(31_250)));
}

#[test]
fn a_refused_scale_changes_nothing() {
    let mut time = EcsTime::default();
    time.set_time_scale(2.0).unwrap();
    for scale in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(time.set_time_scale(scale), Err(TimeError::InvalidScale(_))));
        assert_eq!(time.time_scale(), 2.0);
    }
}

#[test]
fn a_scale_that_no_float_holds_costs_no_tick() {
    let mut app = Driver::default();
    app.time.set_time_scale(0.3).unwrap();
    assert_eq!((0..600).map(|_| app.frame(STEP).ticks()).sum::<u32>(), 180);
}

#[test]
fn a_tick_that_pauses_drops_the_rest_without_a_spill() {
    let mut app = Driver::default();
    let frame = app.frame_with(3.25 * STEP, |app| app.time.set_paused(true));
    assert_eq!((frame.ticks(), frame.spilled(), app.time.spills()), (1, false, 0));
    assert_near(frame.alpha(), 0.25);
    assert_near(app.time.stepper().dropped().as_secs_f64(), 2.0 * STEP);

    let paused = app.frame(1.0);
    assert_eq!((paused.ticks(), paused.alpha(), app.time.delta()), (0, frame.alpha(), 0.0));
}

#[test]
fn a_new_rate_applies_from_the_next_tick_of_the_same_frame() {
    let mut app = Driver::new(FixedConfig::from_hz(10.0));
    let mut deltas = Vec::new();
    let frame = app.frame_with(0.35, |app| {
        app.config.set_hz(app.config.hz() * 2.0);
        deltas.push(app.time.delta());
    });
    assert_eq!((deltas, frame.alpha()), (vec![0.1, 0.05, 0.025], 0.5));
    assert_eq!((app.time.fixed_delta(), app.time.elapsed()), (0.0125, Duration::from_millis(175)));
    assert_near(app.time.stepper().rate_drift(), 0.175 + 0.006_25 - 0.35);
}

#[test]
fn a_pause_or_a_scale_releases_the_lock_but_setting_what_already_holds_does_not() {
    let locked = || {
        let mut app = Driver::new(FixedConfig::default().with_rate_lock(2, 0.1));
        app.frame(STEP);
        app.frame(STEP);
        app.time.set_paused(false);
        app.time.set_time_scale(1.0).unwrap();
        assert!(app.time.stepper().is_locked());
        app
    };
    let mut paused = locked();
    paused.time.set_paused(true);
    let mut scaled = locked();
    scaled.time.set_time_scale(1.01).unwrap();
    for mut app in [paused, scaled] {
        for _ in 0..5 {
            assert!(!app.time.stepper().is_locked());
            app.frame(STEP);
        }
    }
}

#[test]
fn the_pace_changes_the_delta_within_a_tick_only() {
    let mut app = Driver::new(FixedConfig::from_hz(16.0));
    app.frame(0.031_25);
    app.tick(|Driver { time, .. }| {
        time.set_pace(Pace { every: 6, offset: 0, repeat: 4 });
        assert_eq!((time.delta(), time.fixed_delta()), (0.093_75, 0.0625));
    });
    app.time.set_pace(Pace { every: 2, offset: 0, repeat: 1 });
    assert_eq!(app.time.delta(), 0.031_25);
    assert_eq!(app.tick(|app| app.time.delta()), 0.0625);
}

#[test]
fn ticks_outside_a_frame_leave_the_accumulator_alone() {
    let mut app = Driver::default();
    app.frame(0.5 * STEP);
    assert!(app.tick(|app| app.time.in_tick()) && !app.time.in_tick());
    assert_eq!((app.time.tick(), app.time.alpha()), (1, 0.5));
    assert_eq!(app.frame(0.0).ticks(), 0);
}

#[test]
fn due_ticks_that_netcode_does_not_run_are_dropped() {
    let mut app = Driver::new(FixedConfig::from_hz(10.0));
    app.time.open_frame(0.3.into(), app.config);
    assert_eq!(app.time.settle_frame(app.config), 3);
    app.tick(|_| ());
    assert_eq!(app.time.close_frame(app.config).ticks(), 1);
    assert_eq!(app.time.stepper().dropped(), Duration::from_millis(200));
}

#[test]
fn the_picture_waits_while_netcode_withholds_a_tick() {
    let mut app = Driver::new(FixedConfig::from_hz(1000.0 / 64.0));
    let alphas = [48, 32, 16, 24].map(|millis| {
        app.time.open_frame(Duration::from_millis(millis).into(), app.config);
        app.time.settle_frame(app.config);
        app.time.close_frame(app.config).alpha()
    });
    assert_eq!(alphas, [0.75, 0.75, 0.75, 0.875]);
    assert_eq!(app.frame(0.024).alpha(), 0.25);
}

#[test]
fn a_rewind_takes_back_the_simulated_part_alone() {
    let mut app = Driver::new(FixedConfig::from_hz(10.0));
    app.frame(0.1);
    let saved = app.time.simulated();
    app.frame(0.45);
    app.time.set_paused(true);
    app.time.rewind(saved);

    let time = &app.time;
    assert_eq!((time.tick(), time.elapsed()), (1, Duration::from_millis(100)));
    assert_eq!((time.alpha(), time.spills(), time.frame_count()), (0.5, 1, 2));
    assert!(time.is_paused());
}

#[test]
fn a_tick_that_has_run_before_is_a_replay_until_the_future_is_forgotten() {
    let mut app = Driver::default();
    let start = app.time.simulated();
    let replays = |app: &mut Driver, ticks| -> Vec<bool> {
        app.time.rewind(start);
        (0..ticks).map(|_| app.tick(|app| app.time.is_replay())).collect()
    };
    assert_eq!(replays(&mut app, 2), [false, false]);
    assert_eq!(replays(&mut app, 3), [true, true, false]);
    assert_eq!(replays(&mut app, 1), [true]);
    assert!(!app.time.is_replay());

    app.time.forget_future();
    assert_eq!(replays(&mut app, 2), [true, false]);
}

#[test]
fn clearing_the_accumulator_zeroes_alpha() {
    let mut app = Driver::default();
    app.frame(0.9 * STEP);
    app.time.clear_accumulator();
    assert_eq!((app.time.alpha(), app.frame(0.5 * STEP).alpha()), (0.0, 0.5));
}

#[test]
fn a_clock_for_a_test_has_the_given_delta_throughout() {
    let time = EcsTime::with_delta(0.7_f32);
    let deltas = [time.delta(), time.fixed_delta(), time.frame_delta(), time.unscaled_delta()];
    assert_eq!(deltas, [0.7; 4]);
}
