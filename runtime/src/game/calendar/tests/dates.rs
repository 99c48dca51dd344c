use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, TimeDelta, Timelike};

use super::{moment, seconds, small_calendar};
use crate::game::calendar::{Calendar, CalendarError, GameDate, GameTimeDuration, TimeUnits};

const DAY: i64 = 86_400_000_000;

fn parts(date: GameDate) -> (i64, u32, u32) {
    (date.year(), date.month(), date.day())
}

fn chrono_parts(date: impl Datelike + Copy) -> (i64, u32, u32) {
    (date.year().into(), date.month(), date.day())
}

fn chrono_moment(micros: i64) -> NaiveDateTime {
    let epoch = DateTime::UNIX_EPOCH.naive_utc().with_year(1).unwrap();
    epoch + TimeDelta::microseconds(micros)
}

#[test]
fn gregorian_moments_agree_with_chrono_over_ten_thousand_years_either_way() {
    let calendar = Calendar::gregorian();
    let mut random = fastrand::Rng::with_seed(4);
    let reach = 10_001 * 366 * DAY;
    for _ in 0..20_000 {
        let micros = random.i64(-reach..reach);
        let since_epoch = GameTimeDuration::from_micros(micros);
        let (ours, theirs) = (calendar.moment(since_epoch), chrono_moment(micros));
        let (date, time) = (ours.date(), ours.time());

        assert_eq!(parts(date), chrono_parts(theirs));
        assert_eq!(
            (time.hour(), time.minute(), time.whole_second()),
            (theirs.hour(), theirs.minute(), theirs.second())
        );
        assert_eq!(calendar.weekday(date), Ok(theirs.weekday().number_from_monday()));
        assert_eq!(calendar.since_epoch(ours), Ok(since_epoch));

        let months = random.u32(..5_000);
        let shifted = |months| parts(calendar.add_months(date, months).unwrap());
        assert_eq!(shifted(i64::from(months)), chrono_parts(theirs + Months::new(months)));
        assert_eq!(shifted(-i64::from(months)), chrono_parts(theirs - Months::new(months)));
    }
}

#[test]
fn every_day_of_a_gregorian_cycle_agrees_with_chrono() {
    let calendar = Calendar::gregorian();
    for day in -73_100..73_100 {
        let ours = calendar.moment(GameTimeDuration::from_micros(day * DAY));
        assert_eq!(parts(ours.date()), chrono_parts(chrono_moment(day * DAY)));
    }
}

#[test]
fn the_same_dates_exist_as_in_chrono() {
    let calendar = Calendar::gregorian();
    for year in [-400, -100, -4, -1, 0, 1, 4, 1900, 2000, 2023, 2024] {
        for (month, day) in (0..=13).flat_map(|month| (0..=32).map(move |day| (month, day))) {
            let exists = NaiveDate::from_ymd_opt(year, month, day).is_some();
            assert_eq!(calendar.date(year.into(), month, day).is_ok(), exists);
        }
    }
}

#[test]
fn adding_a_day_keeps_the_time_over_month_and_year_ends_and_subtracting_undoes_it() {
    let calendar = Calendar::gregorian();
    let start = moment(&calendar, (3, 12, 1), (14, 30));
    let mut now = start;
    for _ in 0..100 {
        let next = calendar.add(now, seconds(86_400.0)).unwrap();
        assert!(next > now && next.time() == start.time());
        assert_eq!(calendar.subtract(next, seconds(86_400.0)), Ok(now));
        now = next;
    }
    // 31 days each for December and January, and 29 for February of year 4.
    assert_eq!(now.to_string(), "0004-03-10 14:30:00");
    assert_eq!(calendar.between(start, now), Ok(seconds(8_640_000.0)));
    assert_eq!(calendar.between(now, start), Ok(seconds(-8_640_000.0)));
}

#[test]
fn a_games_own_calendar_agrees_with_counting_the_days() {
    let calendar = small_calendar();
    let mut count = -27_i32;
    for year in -2..=3 {
        for (month, days) in (1..).zip([3, 1, 5]) {
            for day in 1..=days {
                let noon = moment(&calendar, (year, month, day), (2, 10));
                let since_epoch = seconds(f64::from(count) * 1_000.0 + 500.0);
                assert_eq!(calendar.since_epoch(noon), Ok(since_epoch));
                assert_eq!(calendar.moment(since_epoch), noon);
                assert_eq!(calendar.weekday(noon.date()), Ok(if count % 2 == 0 { 1 } else { 2 }));
                count += 1;
            }
        }
    }
}

#[test]
fn the_ends_of_time_are_reached_at_once_and_not_passed() {
    let plain = |days| Calendar::new([("Only", days)], ["Day"]).unwrap();
    let shortest = plain(1).with_units(TimeUnits::new(1, 1, 1).unwrap());
    let longest = plain(u32::MAX).with_units(TimeUnits::new(u32::MAX, 2_000, 1).unwrap());
    for calendar in [Calendar::gregorian(), small_calendar(), shortest, longest] {
        for (end, onward) in [(i64::MAX, 1), (i64::MIN, -1)] {
            let end = GameTimeDuration::from_micros(end);
            let last = calendar.moment(end);
            let (year, month, day) = parts(last.date());
            assert_eq!(calendar.since_epoch(last), Ok(end));
            assert_eq!(calendar.date(year, month, day), Ok(last.date()));

            let beyond = calendar.add(last, GameTimeDuration::from_micros(onward));
            assert_eq!(beyond, Err(CalendarError::Overflow));
            for date in [
                calendar.date(year + onward, month, day),
                calendar.date(end.as_micros(), 1, 1),
                calendar.add_months(last.date(), end.as_micros()),
            ] {
                assert_eq!(date, Err(CalendarError::Overflow));
            }
        }
    }
}

#[test]
fn an_impossible_date_names_the_cause() {
    let refusal =
        |month, day| Calendar::gregorian().date(1900, month, day).unwrap_err().to_string();
    assert_eq!(refusal(2, 29), "month 2 of year 1900 has no day 29: use 1 to 28");
    assert_eq!(refusal(13, 1), "there is no month 13: use 1 to 12");
}

#[test]
fn an_empty_calendar_is_refused() {
    let refusal = |months: &[(&str, u32)], weekdays: &[&str]| {
        Calendar::new(months.to_vec(), weekdays.to_vec()).unwrap_err()
    };
    assert_eq!(refusal(&[], &["Day"]), CalendarError::NoMonths);
    assert_eq!(refusal(&[("Wax", 3)], &[]), CalendarError::NoWeekdays);
    assert_eq!(refusal(&[("Wax", 0)], &["Day"]), CalendarError::EmptyMonth("Wax".into()));
    assert_eq!(refusal(&[("Wax", u32::MAX), ("Wane", 1)], &["Day"]), CalendarError::Overflow);
}

#[test]
fn a_moment_from_another_calendar_is_refused() {
    let foreign = moment(&Calendar::gregorian(), (1, 2, 2), (0, 0));
    assert_eq!(small_calendar().since_epoch(foreign), Err(CalendarError::UnitsDiffer));
    let added = small_calendar().with_units(TimeUnits::ORDINARY).add(foreign, seconds(1.0));
    assert!(matches!(added, Err(CalendarError::NoSuchDay { days: 1, .. })));
}
