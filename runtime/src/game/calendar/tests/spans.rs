use super::seconds;
use crate::game::calendar::{CalendarError, GameTimeDuration, HoursTime, TimeUnits};

const UNITS: TimeUnits = TimeUnits::ORDINARY;

fn parts(duration: GameTimeDuration, units: TimeUnits) -> (i64, i64, i64, f64) {
    (duration.days(units), duration.hours(units), duration.minutes(units), duration.seconds(units))
}

#[test]
fn a_time_of_day_carries_surplus_seconds() {
    let time = |hour, minute, second| HoursTime::new(hour, minute, second, UNITS).unwrap();
    assert_eq!(time(14, 30, 0.0).since_midnight().as_secs_f64(), 52_200.0);
    assert_eq!(time(14, 30, 90.5).to_string(), "14:31:30.5");
    assert_eq!(time(0, 0, 3_661.0), time(1, 1, 1.0));
    assert_eq!(time(18, 0, 0.0).to_string(), "18:00:00");
    assert_eq!(time(18, 0, 0.0).fraction_of_day(), 0.75);
}

#[test]
fn a_time_outside_the_day_is_refused() {
    for (hour, minute, second) in [(24, 0, 0.0), (0, 0, -1.0), (23, 59, 59.999_999_9)] {
        let time = HoursTime::new(hour, minute, second, UNITS);
        assert!(matches!(time, Err(CalendarError::NoSuchTime { .. })), "{time:?}");
    }
}

#[test]
fn a_duration_splits_into_parts_and_back() {
    for (total, split) in [
        (3_661.5, (0, 1, 1, 1.5)),
        (90.5, (0, 0, 1, 30.5)),
        (176_400.0, (2, 1, 0, 0.0)),
        (-90_061.25, (-1, -1, -1, -1.25)),
    ] {
        assert_eq!(parts(seconds(total), UNITS), split);
        let joined = GameTimeDuration::new(split.0, split.1, split.2, split.3, UNITS).unwrap();
        assert_eq!(joined.as_secs_f64(), total);
    }
    assert_eq!(parts(seconds(123_456.5), TimeUnits::new(100, 100, 10).unwrap()), (1, 2, 34, 56.5));
}

#[test]
fn floats_are_rounded_to_the_nearest_microsecond() {
    for (given, micros) in [(0.3, 300_000), (1.000_000_6, 1_000_001), (-0.999_999_6, -1_000_000)] {
        assert_eq!(seconds(given).as_micros(), micros);
    }
    assert_eq!(seconds(9_000_000_000_001.25).as_micros(), 9_000_000_000_001_250_000);
}

#[test]
fn nan_and_overflow_are_errors() {
    for given in [f64::NAN, f64::INFINITY] {
        let duration = GameTimeDuration::from_secs_f64(given);
        assert!(matches!(duration, Err(CalendarError::NotFinite(_))));
    }
    let most = GameTimeDuration::from_micros(i64::MAX);
    for duration in [
        GameTimeDuration::from_secs_f64(1e13),
        GameTimeDuration::from_secs_f64(f64::MIN),
        GameTimeDuration::new(i64::MAX, 0, 0, 0.0, UNITS),
        most.checked_add(seconds(1.0)),
        most.checked_sub(seconds(-1.0)),
        most.checked_mul(2),
    ] {
        assert_eq!(duration, Err(CalendarError::Overflow));
    }
}

#[test]
fn units_are_positive_and_a_day_fits() {
    assert_eq!(TimeUnits::new(60, 0, 24), Err(CalendarError::ZeroUnit("minutes_per_hour")));
    assert_eq!(TimeUnits::new(u32::MAX, u32::MAX, 1), Err(CalendarError::Overflow));
}
