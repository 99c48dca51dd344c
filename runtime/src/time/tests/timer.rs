use std::time::Duration;

use super::{Driver, STEP};
use crate::time::{Delta, EcsTime, FixedConfig, Pace, Stopwatch, Timer};

/// The clock as a system sees it in a 60 Hz tick.
fn in_tick(pace: Pace) -> EcsTime {
    let mut time = EcsTime::default();
    time.begin_tick(FixedConfig::default());
    time.set_pace(pace);
    time
}

/// Ticks the timer through `periods` periods, each of which must take exactly `runs` runs.
#[track_caller]
fn assert_rhythm(mut timer: Timer, time: &EcsTime, runs: u32, periods: u32) {
    for period in 1..=periods {
        let fired_on = (1..=runs).find(|_| timer.tick(time).fired());
        assert_eq!(fired_on, Some(runs), "in period {period} of {timer:?}");
    }
}

#[test]
fn a_one_second_timer_fires_every_60_ticks_for_a_day() {
    assert_rhythm(Timer::repeating(1.0), &in_tick(Pace::PLAIN), 60, 86_400);
}

#[test]
fn a_rounded_period_keeps_its_rhythm() {
    let periods: [(Delta, u32); 6] = [
        (0.1_f32.into(), 6),
        (0.7_f32.into(), 42),
        ((1.0_f32 / 3.0).into(), 20),
        ((1.0_f32 / 60.0).into(), 1),
        (Duration::from_secs_f32(0.1).into(), 6),
        (Duration::from_nanos(33_333_333).into(), 2),
    ];
    for (period, ticks) in periods {
        assert_rhythm(Timer::repeating(period), &in_tick(Pace::PLAIN), ticks, 5_000);
    }
}

#[test]
fn a_timer_counts_every_and_repeat_exactly() {
    for (every, repeat, runs) in [(1, 7, 420), (10, 1, 6), (4, 3, 45)] {
        assert_rhythm(
            Timer::repeating(1.0),
            &in_tick(Pace { every, offset: 0, repeat }),
            runs,
            200,
        );
    }
}

#[test]
fn a_rounded_delta_keeps_the_rhythm_too() {
    let deltas: [Delta; 3] =
        [(1.0_f32 / 60.0).into(), STEP.into(), Duration::from_nanos(16_666_666).into()];
    for delta in deltas {
        assert_rhythm(Timer::repeating(1.0), &EcsTime::with_delta(delta), 60, 200);
    }
}

#[test]
fn the_overshoot_goes_to_the_next_period() {
    let (mut timer, time) = (Timer::repeating(0.025), in_tick(Pace::PLAIN));
    assert_eq!([(); 6].map(|()| timer.tick(&time).count()), [0, 1, 1, 0, 1, 1]);
}

#[test]
fn a_delta_that_spans_several_periods_counts_them_all() {
    let time = EcsTime::with_delta(1.125);
    let mut timer = Timer::repeating(0.25);
    assert_eq!((timer.tick(&time).count(), timer.fraction()), (4, 0.5));
    assert_eq!(Timer::repeating(Duration::from_nanos(1)).tick(&time).count(), 1_125_000_000);
    assert_eq!(Timer::repeating(1e-18).tick(&time).count(), u32::MAX);
    assert_eq!(Timer::once(0.25).tick(&time).count(), 1);
}

#[test]
fn a_one_off_timer_fires_once_until_it_is_reset() {
    let (mut timer, time) = (Timer::once(1.0), EcsTime::with_delta(0.75));
    for _ in 0..2 {
        assert!(!timer.tick(&time).fired() && !timer.is_finished());
        assert_eq!((timer.elapsed().as_millis(), timer.remaining().as_millis()), (750, 250));
        assert!(timer.tick(&time).fired() && !timer.tick(&time).fired() && timer.is_finished());
        assert_eq!((timer.remaining(), timer.fraction()), (Duration::ZERO, 1.0));
        timer.reset();
    }
}

#[test]
fn finishing_a_timer_does_not_fire_it() {
    let mut timer = Timer::once(1.0);
    timer.finish();
    assert!(timer.is_finished() && !timer.tick(&EcsTime::with_delta(5.0)).fired());
}

#[test]
fn a_zero_period_fires_once_whenever_time_passes() {
    let mut timer = Timer::repeating(f32::NAN);
    let counts = [0.5, 0.0, 9.0].map(|delta| timer.tick(&EcsTime::with_delta(delta)).count());
    assert_eq!((counts, timer.elapsed()), ([1, 0, 1], Duration::ZERO));
}

#[test]
fn a_shorter_period_causes_no_burst() {
    let mut timer = Timer::repeating(10.0);
    timer.tick(&EcsTime::with_delta(9.0));
    timer.set_period(1.0);
    assert_eq!(timer.tick(&EcsTime::with_delta(0.25)).count(), 1);
}

#[test]
fn a_paused_timer_or_stopwatch_counts_nothing() {
    let (mut timer, mut watch, time) =
        (Timer::once(1.0), Stopwatch::new(), EcsTime::with_delta(2.0));
    for paused in [true, false] {
        timer.set_paused(paused);
        watch.set_paused(paused);
        watch.tick(&time);
        assert_eq!(timer.tick(&time).fired(), !paused);
    }
    assert_eq!(watch.elapsed(), Duration::from_secs(2));
}

#[test]
fn unscaled_time_goes_on_in_slow_motion_and_in_a_pause() {
    let mut app = Driver::default();
    let mut in_frames = [Stopwatch::new(), Stopwatch::new().unscaled()];
    let mut in_ticks = in_frames.clone();
    app.time.set_time_scale(0.25).unwrap();
    for frame in 0..120 {
        app.time.set_paused(frame >= 60);
        app.frame_with(STEP, |app| in_ticks.iter_mut().for_each(|watch| watch.tick(&app.time)));
        for watch in &mut in_frames {
            watch.tick(&app.time);
        }
    }
    assert_eq!(in_frames.map(|watch| watch.elapsed().as_millis()), [250, 2000]);
    assert_eq!(in_ticks.map(|watch| watch.elapsed().as_millis()), [250, 250]);
}
