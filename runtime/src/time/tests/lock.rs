use std::time::Duration;

use super::{STEP, assert_near};
use crate::time::{FixedConfig, FixedStepper};

fn config() -> FixedConfig {
    FixedConfig::default().with_rate_lock(5, 0.1)
}

/// Locked on frames of `steps` steps, with alpha at 0.5.
fn locked(steps: f64) -> FixedStepper {
    let mut stepper = FixedStepper::new(config());
    for _ in 0..20 {
        stepper.advance(steps * STEP);
    }
    assert!(stepper.is_locked());
    stepper
}

/// The frames of one step that it takes to engage.
fn frames_to_lock(stepper: &mut FixedStepper) -> Option<u32> {
    (1..100).find(|_| {
        stepper.advance(stepper.config().fixed_delta());
        stepper.is_locked()
    })
}

#[test]
fn the_frame_that_completes_the_streak_is_locked_and_alpha_glides_to_a_half() {
    let mut stepper = FixedStepper::new(config());
    for (frame, alpha) in (1..).zip([0.0, 0.0, 0.0, 0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.5]) {
        assert_eq!((stepper.advance(STEP), stepper.is_locked()), (1, frame >= 5));
        assert_near(stepper.alpha(), alpha);
    }
    assert_near(stepper.lock_drift(), STEP / 2.0);
}

#[test]
fn alpha_glides_down_as_well() {
    let mut stepper = FixedStepper::new(config().with_rate_lock(1, 0.1));
    stepper.advance(0.75 * STEP);
    for alpha in [0.65, 0.55, 0.5] {
        assert_eq!(stepper.advance(STEP), 1);
        assert_near(stepper.alpha(), alpha);
    }
    assert_near(stepper.lock_drift(), -STEP / 4.0);
}

#[test]
fn it_engages_while_tick_counts_flicker() {
    let mut stepper = FixedStepper::new(config());
    let ticks = [0.95, 1.06, 0.95, 1.06, 0.95, 1.06].map(|steps| stepper.advance(steps * STEP));
    assert_eq!(ticks, [0, 2, 0, 2, 1, 1]);
}

#[test]
fn an_hour_at_59_94_fps_is_a_tick_a_frame_and_the_drift_is_reported() {
    let mut stepper = FixedStepper::new(config());
    let frames = 215_784;
    for _ in 0..frames {
        assert_eq!(stepper.advance(1.0 / 59.94), 1);
    }
    assert_near(stepper.lock_drift(), (f64::from(frames) + 0.5) * STEP - 3600.0);
}

#[test]
fn at_30_fps_it_runs_two_ticks_a_frame() {
    let mut stepper = locked(2.0);
    assert!((0..1_000).all(|_| stepper.advance(1.0 / 29.0) == 2));
}

#[test]
fn it_never_engages_off_a_whole_number_of_steps_or_above_the_cap() {
    for seconds in [1.0 / 75.0, 1.0 / 144.0, 1.0 / 1000.0, 0.0, 4.0 * STEP, f64::MAX] {
        let mut stepper = FixedStepper::new(config().with_rate_lock(1, 1.0));
        for _ in 0..500 {
            stepper.advance(seconds);
            assert!(!stepper.is_locked(), "{seconds}");
        }
    }
}

#[test]
fn the_streak_is_of_one_and_the_same_number_of_steps() {
    let mut stepper = FixedStepper::new(config());
    for steps in [1.0, 1.0, 1.0, 1.0, 2.0].repeat(10) {
        stepper.advance(steps * STEP);
        assert!(!stepper.is_locked());
    }
}

#[test]
fn the_first_frame_outside_releases_it_and_is_accumulated_as_usual() {
    let mut stepper = locked(1.0);
    assert_eq!((stepper.advance(1.7 * STEP), stepper.is_locked()), (2, false));
    assert_near(stepper.alpha(), 0.2);
    assert_eq!(frames_to_lock(&mut stepper), Some(5));
}

#[test]
fn the_frame_that_releases_it_can_begin_the_next_streak() {
    let mut stepper = locked(2.0);
    assert_eq!(frames_to_lock(&mut stepper), Some(5));
}

#[test]
fn a_new_rate_a_low_cap_or_turning_it_off_releases_it_at_once() {
    let changes: [fn(&mut FixedConfig); 3] = [
        |config| config.set_hz(60.5),
        |config| config.set_max_substeps(1),
        FixedConfig::clear_rate_lock,
    ];
    for change in changes {
        let (mut stepper, mut altered) = (locked(2.0), config());
        change(&mut altered);
        stepper.configure(altered);
        assert!(!stepper.is_locked());

        stepper.configure(config());
        let locks = [(); 5].map(|()| stepper.advance(2.0 * STEP) == 2 && stepper.is_locked());
        assert_eq!(locks, [false, false, false, false, true]);
    }
}

#[test]
fn the_same_rate_and_a_cap_that_suffices_keep_it() {
    let mut stepper = locked(2.0);
    stepper.configure(config().with_max_substeps(2));
    stepper.advance(2.05 * STEP);
    assert!(stepper.is_locked());
}

#[test]
fn it_does_not_swallow_whole_steps_put_in_the_accumulator() {
    let mut stepper = locked(1.0);
    stepper.set_accumulator(Duration::from_millis(25));
    assert_eq!((stepper.advance(STEP), stepper.is_locked()), (2, false));
}
