use std::time::Duration;

use super::{moment, small_calendar};
use crate::game::calendar::{Calendar, GameDate, HoursTime, TimeFormat, TimeUnits, WorldTime};
use crate::time::EcsTime;
use crate::time::tests::encoding::{assert_saved_as, load, millis};

const ORDINARY: (u32, u32, u32) = (60, 60, 24);
const GREGORIAN: (u32, (u32, u32, u32)) = (0, ORDINARY);

#[test]
fn a_moment_is_a_date_and_a_time_with_its_units() {
    let parts = ((-5_i64, 3_u32, 15_u32), (52_200_000_000_i64, ORDINARY));
    assert_saved_as(&moment(&Calendar::gregorian(), (-5, 3, 15), (14, 30)), parts);

    assert_eq!(load::<GameDate>((1_i64, 0_u32, 1_u32)), None);
    assert_eq!(load::<HoursTime>((86_400_000_000_i64, ORDINARY)), None);
    assert_eq!(load::<TimeUnits>((60_u32, 0_u32, 24_u32)), None);
}

#[test]
fn a_calendar_is_gregorian_or_spelled_out() {
    let own = |full: u32| {
        let months = vec![("Wax", 3), ("Full", full), ("Wane", 5)];
        (1_u32, months, vec!["Ebb", "Flow"], (10_u32, 20_u32, 5_u32))
    };
    assert_saved_as(&Calendar::gregorian(), GREGORIAN);
    assert_saved_as(&small_calendar(), own(1));
    assert_eq!(load::<Calendar>(own(0)), None);
}

#[test]
fn a_format_is_its_pattern() {
    assert_saved_as(&TimeFormat::minimal(), "{month}/{day} {hour}:{minute:02}");
    assert_eq!(load::<TimeFormat>("{huor}"), None);
}

#[test]
fn world_time_keeps_what_is_below_a_microsecond() {
    let mut world = WorldTime::default();
    world.advance_tick(EcsTime::default().step());
    world.set_played(Duration::from_secs(9));

    // A step of 16,666.666… µs, after the half that the carry starts with.
    let carry = (0_u64, 166_666_666_667_u64);
    let parts = |speed: f64, carry, reported: i64| {
        (GREGORIAN, speed, (16_667_i64, carry, (0_i64, 16_667_i64), reported), millis(9_000))
    };
    assert_saved_as(&world, parts(1.0, carry, 16_667));
    for bad in [parts(f64::NAN, carry, 0), parts(1.0, millis(1), 0), parts(1.0, carry, 16_668)] {
        assert_eq!(load::<WorldTime>(bad), None);
    }
}
