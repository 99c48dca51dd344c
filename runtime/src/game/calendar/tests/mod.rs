//! The calendar's right values, with no world.

mod dates;
#[cfg(feature = "serde")]
mod encoding;
mod format;
mod spans;
mod world_time;

use super::{Calendar, GameDateTime, GameTimeDuration, HoursTime, TimeUnits};

fn seconds(seconds: f64) -> GameTimeDuration {
    GameTimeDuration::from_secs_f64(seconds).unwrap()
}

fn moment(
    calendar: &Calendar,
    (year, month, day): (i64, u32, u32),
    (hour, minute): (u32, u32),
) -> GameDateTime {
    let time = HoursTime::new(hour, minute, 0.0, calendar.units()).unwrap();
    GameDateTime::new(calendar.date(year, month, day).unwrap(), time)
}

/// Nine days a year, five hours a day, and 200 seconds an hour.
fn small_calendar() -> Calendar {
    let calendar = Calendar::new([("Wax", 3), ("Full", 1), ("Wane", 5)], ["Ebb", "Flow"]);
    calendar.unwrap().with_units(TimeUnits::new(10, 20, 5).unwrap())
}
