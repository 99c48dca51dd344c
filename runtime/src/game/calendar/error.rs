//! Everything that the calendar refuses.

use crate::base::message::debug_as_display;

/// Why a date, a time, a calendar or a pattern was refused. Nothing was changed.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CalendarError {
    /// A number of seconds is NaN or infinite.
    #[error("{0} is not a finite number of seconds")]
    NotFinite(f64),
    /// The result does not fit in 64 bits of microseconds.
    #[error(
        "game time overflowed: it holds 64 bits of microseconds, \
         about 292,000 ordinary years either way"
    )]
    Overflow,
    /// The year has no month of this number.
    #[error("there is no month {month}: use 1 to {months}")]
    #[non_exhaustive]
    NoSuchMonth {
        /// The month asked for.
        month: u32,
        /// How many months a year has.
        months: u32,
    },
    /// The month has no day of this number.
    #[error("month {month} of year {year} has no day {day}: use 1 to {days}")]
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
    #[error("{seconds} s after midnight is not a time of day: use 0 or more, and less than {day}")]
    #[non_exhaustive]
    NoSuchTime {
        /// The time asked for, in seconds since midnight.
        seconds: f64,
        /// The length of a day, in seconds.
        day: f64,
    },
    /// A time of day was made with other [`TimeUnits`](super::TimeUnits) than the calendar's.
    #[error(
        "this time of day is in other units than the calendar: \
         make it with `calendar.units()`"
    )]
    UnitsDiffer,
    /// This argument of [`TimeUnits::new`](super::TimeUnits::new) is zero.
    #[error("`{0}` is 0: use 1 or more")]
    ZeroUnit(&'static str),
    /// A calendar has no months.
    #[error("the calendar has no months: give it at least one")]
    NoMonths,
    /// A calendar has no weekdays.
    #[error("the calendar has no weekdays: give it at least one")]
    NoWeekdays,
    /// The month of this name has no days.
    #[error("the month {0:?} has no days: give it at least one")]
    EmptyMonth(String),
    /// The speed of world time is negative, infinite or NaN.
    #[error("{0} is not a speed for world time: use a finite number, 0 or more")]
    InvalidSpeed(f64),
    /// A pattern for [`TimeFormat`](super::TimeFormat) cannot be read.
    #[error("in the pattern {pattern:?}, {problem}")]
    #[non_exhaustive]
    BadPattern {
        /// The pattern as given.
        pattern: String,
        /// What is wrong with it, and the fix.
        problem: String,
    },
}

debug_as_display!(CalendarError);
