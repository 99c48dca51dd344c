//! Everything that the calendar refuses.

use std::fmt;

use crate::base::message::debug_as_display;

/// Why a date, a time, a calendar or a pattern was refused. Nothing was changed.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub enum CalendarError {
    /// A number of seconds is NaN or infinite.
    NotFinite(f64),
    /// The result does not fit in 64 bits of microseconds.
    Overflow,
    /// The year has no month of this number.
    #[non_exhaustive]
    NoSuchMonth {
        /// The month asked for.
        month: u32,
        /// How many months a year has.
        months: u32,
    },
    /// The month has no day of this number.
    #[non_exhaustive]
    NoSuchDay {
        /// The year asked for.
        year: i64,
        /// The month asked for.
        month: u32,
        /// The day asked for.
        day: u32,
        /// How many days that month has.
        days: u32,
    },
    /// A time of day falls before its midnight, or at or after the next.
    #[non_exhaustive]
    NoSuchTime {
        /// The time asked for, in seconds since midnight.
        seconds: f64,
        /// The length of a day, in seconds.
        day: f64,
    },
    /// A time of day was made with other [`TimeUnits`](super::TimeUnits) than the calendar's.
    UnitsDiffer,
    /// This argument of [`TimeUnits::new`](super::TimeUnits::new) is zero.
    ZeroUnit(&'static str),
    /// A calendar has no months.
    NoMonths,
    /// A calendar has no weekdays.
    NoWeekdays,
    /// The month of this name has no days.
    EmptyMonth(String),
    /// The speed of world time is negative, infinite or NaN.
    InvalidSpeed(f64),
    /// A pattern for [`TimeFormat`](super::TimeFormat) cannot be read.
    #[non_exhaustive]
    BadPattern {
        /// The pattern as given.
        pattern: String,
        /// What is wrong with it, and the fix.
        problem: String,
    },
}

impl fmt::Display for CalendarError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite(seconds) => write!(f, "{seconds} is not a finite number of seconds"),
            Self::Overflow => f.write_str(
                "game time overflowed: it holds 64 bits of microseconds, \
                 about 292,000 ordinary years either way",
            ),
            Self::NoSuchMonth { month, months } => {
                write!(f, "there is no month {month}: use 1 to {months}")
            }
            Self::NoSuchDay { year, month, day, days } => {
                write!(f, "month {month} of year {year} has no day {day}: use 1 to {days}")
            }
            Self::NoSuchTime { seconds, day } => write!(
                f,
                "{seconds} s after midnight is not a time of day: use 0 or more, and less than {day}"
            ),
            Self::UnitsDiffer => f.write_str(
                "this time of day is in other units than the calendar: \
                 make it with `calendar.units()`",
            ),
            Self::ZeroUnit(unit) => write!(f, "`{unit}` is 0: use 1 or more"),
            Self::NoMonths => f.write_str("the calendar has no months: give it at least one"),
            Self::NoWeekdays => f.write_str("the calendar has no weekdays: give it at least one"),
            Self::EmptyMonth(name) => {
                write!(f, "the month {name:?} has no days: give it at least one")
            }
            Self::InvalidSpeed(speed) => {
                write!(f, "{speed} is not a speed for world time: use a finite number, 0 or more")
            }
            Self::BadPattern { pattern, problem } => {
                write!(f, "in the pattern {pattern:?}, {problem}")
            }
        }
    }
}

debug_as_display!(CalendarError);

impl std::error::Error for CalendarError {}
