use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use super::{moment, seconds, small_calendar};
use crate::game::calendar::{Calendar, CalendarError, GameDateTime, GameTimeDuration, WorldTime};
use crate::time::EcsTime;

/// One tick of a second.
fn tick(world: &mut WorldTime) {
    world.advance_tick(1.0.into());
}

fn texts(moments: impl Iterator<Item = GameDateTime>) -> Vec<String> {
    moments.map(|moment| moment.to_string()).collect()
}

#[test]
fn an_hour_of_ticks_and_frames_loses_no_microsecond() {
    let (mut world, ticks, frames) =
        (WorldTime::default(), EcsTime::default(), EcsTime::with_delta(1.0 / 60.0));
    for _ in 0..216_000 {
        world.advance_tick(ticks.step());
        world.advance_frame(frames.frame_duration());
    }
    assert_eq!((world.since_epoch(), world.played()), (seconds(3_600.0), Duration::from_hours(1)));
}

#[test]
fn a_speed_that_no_float_holds_begins_its_hours_on_time() {
    let (mut world, time) = (WorldTime::default(), EcsTime::default());
    for seconds_an_hour in 1..=40 {
        world.set_speed(3_600.0 / f64::from(seconds_an_hour)).unwrap();
        let began_on = (1..10_000).find(|_| {
            world.advance_tick(time.step());
            world.hours_begun().next().is_some()
        });
        assert_eq!(began_on, Some(seconds_an_hour * 60));
    }
}

#[test]
fn one_tick_reports_all_that_it_crosses_and_the_next_reports_none_of_it() {
    let mut world = WorldTime::new(small_calendar());
    world.set_now(moment(world.calendar(), (0, 3, 5), (4, 0))).unwrap();
    world.set_speed(4_200.0).unwrap();
    tick(&mut world);

    assert_eq!(world.now().to_string(), "0001-03-01 00:00:00");
    assert_eq!((world.hours_begun().count(), world.days_begun().count()), (21, 5));
    assert_eq!(texts(world.hours_begun().take(2)), ["0001-01-01 00:00:00", "0001-01-01 01:00:00"]);
    assert_eq!(
        texts(world.months_begun()),
        ["0001-01-01 00:00:00", "0001-02-01 00:00:00", "0001-03-01 00:00:00"]
    );
    assert_eq!(texts(world.years_begun()), ["0001-01-01 00:00:00"]);

    world.set_speed(1.0).unwrap();
    tick(&mut world);
    assert_eq!(world.hours_begun().chain(world.months_begun()).count(), 0);
}

#[test]
fn skipped_hours_are_reported_by_the_next_tick_and_setting_the_clock_reports_none() {
    let mut world = WorldTime::default();
    world.skip(seconds(7_200.0)).unwrap();
    assert_eq!((world.now().time().hour(), world.hours_begun().count()), (2, 0));
    tick(&mut world);
    assert_eq!(texts(world.hours_begun()), ["0001-01-01 01:00:00", "0001-01-01 02:00:00"]);

    world.set_now(moment(world.calendar(), (9, 1, 1), (0, 0))).unwrap();
    assert_eq!(world.hours_begun().count(), 2);
    tick(&mut world);
    assert_eq!(world.hours_begun().count(), 0);
}

#[test]
fn an_hour_begins_again_after_the_clock_is_turned_back() {
    let mut world = WorldTime::default();
    world.skip(seconds(-0.5)).unwrap();
    tick(&mut world);
    assert_eq!(texts(world.hours_begun()), ["0001-01-01 00:00:00"]);
}

#[test]
fn the_clock_stands_still_at_the_end_of_time() {
    let mut world = WorldTime::default();
    world.set_speed(f64::MAX).unwrap();
    tick(&mut world);
    tick(&mut world);
    assert_eq!(world.since_epoch(), GameTimeDuration::from_micros(i64::MAX));
    assert_eq!(world.hours_begun().chain(world.years_begun()).count(), 0);
    assert_eq!(world.skip(seconds(1.0)), Err(CalendarError::Overflow));
}

#[test]
fn a_refused_speed_changes_nothing() {
    let mut world = WorldTime::default();
    for speed in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(world.set_speed(speed), Err(CalendarError::InvalidSpeed(_))));
    }
    assert_eq!(world, WorldTime::default());
}

#[test]
fn time_played_is_neither_rewound_nor_hashed() {
    let (hasher, saved) = (RandomState::new(), WorldTime::default());
    let mut world = saved.clone();
    world.set_played(Duration::from_secs(5));
    tick(&mut world);
    assert_ne!(hasher.hash_one(&world), hasher.hash_one(&saved));

    world.rewind(&saved);
    assert_eq!(hasher.hash_one(&world), hasher.hash_one(&saved));
    assert_eq!((world.now(), world.played()), (saved.now(), Duration::from_secs(5)));
}

#[test]
fn a_translated_calendar_hashes_the_same() {
    let hasher = RandomState::new();
    let hash = |name, days| hasher.hash_one(Calendar::new([(name, days)], [name]).unwrap());
    assert_eq!(hash("Frost", 30), hash("Givre", 30));
    assert_ne!(hash("Frost", 30), hash("Frost", 31));
}
