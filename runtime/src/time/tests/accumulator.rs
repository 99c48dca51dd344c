use std::cell::RefCell;
use std::time::Duration;

use super::{STEP, assert_near};
use crate::time::{Delta, FixedConfig, FixedStepper};

#[test]
fn half_a_step_twice_is_one_tick() {
    let mut stepper = FixedStepper::default();
    assert_eq!((stepper.advance(STEP / 2.0), stepper.alpha()), (0, 0.5));
    assert_eq!((stepper.advance(STEP / 2.0), stepper.alpha()), (1, 0.0));
}

#[test]
fn only_whole_steps_beyond_the_cap_spill() {
    for (steps, ticks, spills) in [(1.5, 1, 0), (3.5, 3, 0), (4.5, 3, 1)] {
        let mut stepper = FixedStepper::default();
        assert_eq!((stepper.advance(steps * STEP), stepper.spills()), (ticks, spills));
        assert_near(stepper.alpha(), 0.5);
    }
}

#[test]
fn dropped_time_never_counts_as_elapsed() {
    let mut stepper = FixedStepper::new(FixedConfig::default().with_max_substeps(8));
    assert_eq!((stepper.advance(1.0), stepper.spills()), (8, 1));
    assert_eq!(stepper.elapsed(), Duration::from_nanos(133_333_333));
    assert_eq!(stepper.dropped(), Duration::from_nanos(866_666_667));
}

#[test]
#[expect(clippy::cast_possible_truncation, reason = "the rounding is what is tested")]
fn a_second_is_60_ticks_however_its_frames_were_rounded() {
    for fps in [24_u32, 30, 50, 60, 75, 90, 120, 144, 165, 240, 360] {
        let seconds = 1.0 / f64::from(fps);
        let deltas: [Delta; 4] = [
            (seconds as f32).into(),
            seconds.into(),
            Duration::from_secs_f64(seconds).into(),
            (Duration::from_secs(1) / fps).into(),
        ];
        for delta in deltas {
            let mut stepper = FixedStepper::default();
            assert_eq!((0..fps).map(|_| stepper.advance(delta)).sum::<u32>(), 60, "{delta:?}");
        }
    }
}

#[test]
fn a_day_of_frames_loses_nothing() {
    let (mut stepper, delta) = (FixedStepper::default(), Delta::from(1.0 / 60.0));
    for _ in 0..5_184_000 {
        assert_eq!(stepper.advance(delta), 1);
    }
    assert_eq!((stepper.tick(), stepper.elapsed()), (5_184_000, Duration::from_hours(24)));
}

#[test]
fn a_step_short_by_less_than_a_microsecond_is_due_and_the_shortfall_is_carried() {
    let mut stepper = FixedStepper::new(FixedConfig::from_hz(100.0));
    assert_eq!(stepper.advance(Duration::from_nanos(9_999_001)), 1);
    assert_eq!((stepper.alpha(), stepper.accumulator()), (0.0, Duration::ZERO));
    assert_eq!(stepper.advance(Duration::ZERO), 0);

    // With the 999 ns owed, this one is short by a whole microsecond.
    assert_eq!(stepper.advance(Duration::from_nanos(9_999_999)), 0);
    assert_eq!(stepper.accumulator(), Duration::from_micros(9_999));
}

#[test]
fn alpha_stays_below_one_as_an_f32() {
    let mut stepper = FixedStepper::new(FixedConfig::from_step(Duration::from_hours(1)).unwrap());
    assert_eq!(stepper.advance(Duration::from_micros(3_599_999_999)), 0);
    assert_eq!(stepper.alpha(), 1_f32.next_down());
}

#[test]
fn the_longest_frames_cost_one_spill_each_and_totals_saturate() {
    let mut stepper = FixedStepper::default();
    for _ in 0..100 {
        assert_eq!((stepper.advance(Duration::MAX), stepper.advance(f64::MAX)), (3, 3));
        assert!((0.0..1.0).contains(&stepper.alpha()));
    }
    assert_eq!((stepper.spills(), stepper.dropped()), (200, Duration::MAX));
}

#[test]
fn update_draws_once_and_last() {
    let calls = RefCell::new(Vec::new());
    let mut stepper = FixedStepper::new(FixedConfig::from_hz(16.0));
    for delta in [0.156_25, 0.0] {
        stepper.update(
            delta,
            |tick, step| calls.borrow_mut().push(format!("tick {tick} of {step}")),
            |alpha| calls.borrow_mut().push(format!("draw {alpha}")),
        );
    }
    assert_eq!(calls.take(), ["tick 1 of 0.0625", "tick 2 of 0.0625", "draw 0.5", "draw 0.5"]);
}

#[test]
fn a_new_rate_keeps_alpha_and_what_the_old_rate_earned() {
    let mut stepper = FixedStepper::new(FixedConfig::from_hz(10.0));
    stepper.advance(0.275);
    stepper.configure(FixedConfig::from_hz(200.0));
    assert_eq!((stepper.advance(0.0), stepper.alpha()), (0, 0.75));
    assert_near(stepper.rate_drift(), 0.75 * (0.005 - 0.1));

    assert_eq!(stepper.advance(0.005), 1);
    assert_eq!(stepper.elapsed(), Duration::from_millis(205));
}

#[test]
fn a_slower_rate_does_not_magnify_a_shortfall() {
    let mut stepper = FixedStepper::new(FixedConfig::from_hz(200.0));
    assert_eq!(stepper.advance(Duration::from_nanos(4_999_100)), 1);
    stepper.configure(FixedConfig::from_hz(10.0));
    assert_eq!(stepper.advance(0.1), 1);
}

#[test]
fn whole_steps_put_in_the_accumulator_are_due_next_frame() {
    let mut stepper = FixedStepper::new(FixedConfig::from_hz(100.0));
    stepper.advance(0.004);
    stepper.set_accumulator(Duration::from_millis(25));
    assert_eq!((stepper.accumulator(), stepper.alpha()), (Duration::from_millis(25), 0.5));
    assert_eq!((stepper.advance(0.0), stepper.dropped()), (2, Duration::from_millis(4)));
}

#[test]
fn a_reset_keeps_only_the_config() {
    let config = FixedConfig::from_hz(30.0);
    let mut stepper = FixedStepper::new(config);
    stepper.advance(1.01);
    stepper.reset();
    assert_eq!((stepper.tick(), stepper.alpha(), stepper.spills()), (0, 0.0, 0));
    assert_eq!((stepper.elapsed(), stepper.accumulator()), (Duration::ZERO, Duration::ZERO));
    assert_eq!(stepper.config(), config);
}
